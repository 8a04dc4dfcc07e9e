#include "profile/SameFunction.h"
#include <gtest/gtest.h>

using namespace hotweave;

namespace {

TEST(SameFunction, DropsUniqueSuffixesAndKeepsOthers) {
  EXPECT_EQ(nameWithoutDrift("_ZL1fi.__uniq.1234.llvm.56"), "_ZL1fi");
  EXPECT_EQ(nameWithoutDrift("_ZL1fi.__uniq.1234.specialized.1"),
            "_ZL1fi.specialized.1");
}

TEST(SameFunction, DropsTheHashOfALegacyRustSymbol) {
  EXPECT_EQ(nameWithoutDrift("_ZN3app4step17h0123456789abcdefE.llvm.7"),
            "_ZN3app4stepE");
  EXPECT_EQ(nameWithoutDrift("_ZN3app4step17h0123456789abcdefE.12"),
            "_ZN3app4stepE.12");
}

TEST(SameFunction, DropsCrateHashesOfAnyLength) {
  EXPECT_EQ(nameWithoutDrift("_RNvCs1a2B3c4D5e6_3app4step"), "app::step");
  EXPECT_EQ(nameWithoutDrift("_RNvCs7f8G9h_3app4step"), "app::step");
}

TEST(SameFunction, LeavesOtherNamesAlone) {
  for (const char *Name : {"", "main", "_Reset", "_ZN3app17handle_connectionEv",
                           "_ZN17h", "_ZN3app17h0123456789abcdefEv"})
    EXPECT_EQ(nameWithoutDrift(Name), Name);
}

constexpr const char *OldStep = "_ZN3app4step17h0123456789abcdefE",
                     *NewStep = "_ZN3app4step17hfedcba9876543210E";

TEST(SameFunction, TellsStaticFunctionsApartByTheirFiles) {
  EXPECT_FALSE(nameFit({"f", "a.c"}, {"g", "a.c"}));
  EXPECT_FALSE(nameFit({"f", "a.c"}, {"f", "b.c"}));
  EXPECT_FALSE(nameFit({"f.__uniq.1", "a.c"}, {"f.__uniq.2", "b.c"}));
  EXPECT_TRUE(nameFit({"f.__uniq.1", "old/a.c"}, {"f.__uniq.2", "new/a.c"}));
  EXPECT_TRUE(nameFit({"f", ""}, {"f.llvm.7", "b.c"}));
}

TEST(SameFunction, IgnoresTheFilesOfRust) {
  EXPECT_TRUE(nameFit({OldStep, "app.1f-cgu.0"}, {NewStep, "app.2e-cgu.0"}));
}

TEST(SameFunction, PrefersEqualHashesAndThenTheLongerPath) {
  EXPECT_GT(nameFit({NewStep, "a"}, {NewStep, "b"}),
            nameFit({OldStep, "b"}, {NewStep, "b"}));
  EXPECT_GT(nameFit({"f", "x/a.c"}, {"f", "src/x/a.c"}),
            nameFit({"f", "y/a.c"}, {"f", "src/x/a.c"}));
}

TEST(SameFunction, IndexOffersLookalikesOnlyForAnUnknownName) {
  NameIndex<int> Index;
  Index.add(OldStep, 1);
  Index.add(NewStep, 2);
  Index.add("main.llvm.5", 3);
  EXPECT_EQ(Index.candidates(NewStep).vec(), std::vector{2});
  EXPECT_EQ(Index.candidates("_ZN3app4step17h0000000000000000E").vec(),
            (std::vector{1, 2}));
  EXPECT_EQ(Index.candidates("main.llvm.6").vec(), std::vector{3});
  EXPECT_TRUE(Index.candidates("other").empty());
}

} // namespace
