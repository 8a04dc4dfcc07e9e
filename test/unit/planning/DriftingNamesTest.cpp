#include "profile/DriftingNames.h"
#include <gtest/gtest.h>

using namespace hotweave;

namespace {

TEST(DriftingNames, DropsUniqueSuffixesAndKeepsOthers) {
  EXPECT_EQ(nameWithoutDrift("_ZL1fi.__uniq.1234.llvm.56"), "_ZL1fi");
  EXPECT_EQ(nameWithoutDrift("_ZL1fi.__uniq.1234.specialized.1"),
            "_ZL1fi.specialized.1");
}

TEST(DriftingNames, DropsTheHashOfALegacyRustSymbol) {
  EXPECT_EQ(nameWithoutDrift("_ZN3app4step17h0123456789abcdefE.llvm.7"),
            "_ZN3app4stepE");
  EXPECT_EQ(nameWithoutDrift("_ZN3app4step17h0123456789abcdefE.12"),
            "_ZN3app4stepE.12");
}

TEST(DriftingNames, DropsCrateHashesOfAnyLength) {
  EXPECT_EQ(nameWithoutDrift("_RNvCs1a2B3c4D5e6_3app4step"), "app::step");
  EXPECT_EQ(nameWithoutDrift("_RNvCs7f8G9h_3app4step"), "app::step");
}

TEST(DriftingNames, LeavesOtherNamesAlone) {
  for (const char *Name : {"", "main", "_Reset", "_ZN3app17handle_connectionEv",
                           "_ZN17h", "_ZN3app17h0123456789abcdefEv"})
    EXPECT_EQ(nameWithoutDrift(Name), Name);
}

} // namespace
