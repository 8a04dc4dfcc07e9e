// What a merge does with each field.

#include "profile/ProfileSum.h"
#include "profile/support/Counts.h"
#include "test/unit/hwp/Examples.h"
#include <gtest/gtest.h>

using namespace hotweave;
using namespace hotweave::test;

namespace {

MergedProfile merge(const Profile &A, const Profile &B,
                    uint64_t WeightOfB = 1) {
  ProfileMerger Merger;
  Merger.add(A);
  Merger.add(B, WeightOfB);
  return Merger.finish();
}

/// The golden profile without its count at the limit.
Profile mainOnly() {
  Profile Bound = goldenProfile();
  Bound.Functions.erase(Bound.Functions.begin());
  return Bound;
}

TEST(Merge, SumsWeightedCountsAndClearsEstimates) {
  Profile Expected = mainOnly();
  FunctionProfile &F = Expected.Functions[0];
  F.EntryCount = 3000;
  F.EntryEstimate = 0;
  F.Blocks[0].Successors = {{2, 1, 0, 0}, {7, CertainProbability - 1, 2994, 0}};
  F.Blocks[0].Calls = {{10, {"helper", "a.c"}, 2997}, {15, {}, 51}};
  F.Blocks[1].Samples = {{1, 384}, {8, 381}};
  MergedProfile Merged = merge(mainOnly(), mainOnly(), 2);
  EXPECT_EQ(describe(Merged.Sum), describe(Expected));
  EXPECT_FALSE(Merged.Saturated);
  EXPECT_TRUE(Merged.Conflicts.empty());
}

TEST(Merge, CombinesWhatIsNotACount) {
  Profile Other = mainOnly();
  Other.BuildIds = {"0A"};
  Other.Events = {"cpu-clock"};
  FunctionProfile &Changed = Other.Functions[0];
  Changed.File = "";
  Changed.Flags = FunctionProfile::SharesName;
  Changed.Aliases = {{"begin", ""}};
  Changed.Symbols = {"main.llvm.1"};
  Changed.Blocks[0].Size = 30;
  Changed.Blocks[0].Instructions = 1;
  Changed.Blocks[0].Successors[0].Probability = 9;
  std::swap(Changed.Blocks[1], Changed.Blocks[2]);

  Profile Sum = merge(mainOnly(), Other).Sum;
  using Texts = std::vector<std::string>;
  EXPECT_EQ(Sum.BuildIds, Texts({"00ff", "0a", "c0ffee"}));
  EXPECT_EQ(Sum.Events, Texts({"cpu-clock", "cycles:u"}));
  ASSERT_EQ(Sum.Functions.size(), 1u);
  const FunctionProfile &F = Sum.Functions[0];
  EXPECT_EQ(F.File, "main.c");
  EXPECT_EQ(F.Flags, FunctionProfile::SharesName);
  EXPECT_EQ(F.Aliases.size(), 2u);
  EXPECT_EQ(F.Symbols, Texts({"main.llvm.1", "main.llvm.42"}));
  ASSERT_EQ(F.Blocks.size(), 3u);
  EXPECT_EQ(F.Blocks[0].Size, 30u);
  EXPECT_EQ(F.Blocks[0].Instructions, 6u);
  EXPECT_EQ(F.Blocks[0].Successors[0].Probability, 9u);
  EXPECT_EQ(F.Blocks[1].Id, 2u);
  EXPECT_EQ(F.Blocks[2].sampleCount(), 510u);
}

TEST(Merge, SaturatesAndSaysSo) {
  MergedProfile Added = merge(goldenProfile(), goldenProfile());
  EXPECT_TRUE(Added.Saturated);
  EXPECT_EQ(Added.Sum.Functions[0].sampleCount(), MaxCount);
  MergedProfile Multiplied = merge({}, mainOnly(), MaxCount / 2);
  EXPECT_TRUE(Multiplied.Saturated);
  EXPECT_EQ(Multiplied.Sum.Functions[0].EntryCount, MaxCount);
  EXPECT_FALSE(merge(goldenProfile(), mainOnly()).Saturated);
}

TEST(Merge, KeepsAndReportsGraphsThatDiffer) {
  Profile Edited = mainOnly();
  ++Edited.Functions[0].Blocks[1].Fingerprint;
  MergedProfile Merged = merge(mainOnly(), Edited);
  ASSERT_EQ(Merged.Sum.Functions.size(), 2u);
  EXPECT_LT(Merged.Sum.Functions[0].graphHash(),
            Merged.Sum.Functions[1].graphHash());
  EXPECT_EQ(Merged.Sum.Functions[0].EntryCount, 1000u);
  ASSERT_EQ(Merged.Conflicts.size(), 1u);
  EXPECT_EQ(Merged.Conflicts[0].Name, "main");
}

TEST(Merge, NamesakesAreNoConflict) {
  Profile Static = mainOnly();
  Static.Functions[0].Name.Source = "other.c";
  MergedProfile Merged = merge(mainOnly(), Static);
  EXPECT_EQ(Merged.Sum.Functions.size(), 2u);
  EXPECT_TRUE(Merged.Conflicts.empty());
}

TEST(Canonicalize, SortsAndFolds) {
  Profile Messy = goldenProfile();
  Messy.BuildIds = {"C0FFEE", "00ff", "c0ffee"};
  FunctionProfile &F = Messy.Functions[1];
  F.Aliases = {{"start", ""}, F.Name, {"start", ""}};
  F.Symbols.emplace_back("main");
  F.Blocks[0].Successors = {
      {7, CertainProbability - 1, 900, 996}, {2, 1, 0, 5}, {7, 0, 98, 0}};
  F.Blocks[0].Calls = {{15, {}, 10}, {10, {"helper", "a.c"}, 999}, {15, {}, 7}};
  F.Blocks[1].Samples = {{8, 127}, {1, 28}};
  F.Blocks.push_back({7, 0, 0, 0, 0, {}, {}, {{1, 100}}});
  std::swap(Messy.Functions[0], Messy.Functions[1]);
  EXPECT_FALSE(canonicalize(Messy));
  EXPECT_EQ(describe(Messy), describe(goldenProfile()));
}

} // namespace
