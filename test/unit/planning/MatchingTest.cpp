// Profiles of functions that have changed since.

#include "layout/matching/FunctionMatcher.h"
#include "layout/planning/Decision.h"
#include "test/unit/planning/Sketch.h"
#include <gtest/gtest.h>

using namespace hotweave;
using namespace hotweave::test;

namespace {

TEST(Matching, SameGraphKeepsItsCounts) {
  Match Found = matchByName(diamond(0, 0), {diamond(3, 100)});
  ASSERT_EQ(Found.Result, Outcome::Applied);
  EXPECT_EQ(edgeCount(*Found.Flow, 0, 1), 3U);
  EXPECT_EQ(edgeCount(*Found.Flow, 0, 2), 100U);
}

TEST(Matching, CountsFollowTheCodeAndNotTheId) {
  FunctionProfile Present = diamond(0, 0);
  std::swap(Present.Blocks[1].Fingerprint, Present.Blocks[2].Fingerprint);
  Match Found = matchByName(Present, {diamond(0, 100)});
  ASSERT_EQ(Found.Result, Outcome::AppliedStale);
  EXPECT_EQ(planLayout(*Found.Flow).Order, (Nodes{0, 1, 3, 2}));
}

TEST(Matching, NewBlockOnTheHotPathIsInferred) {
  FunctionProfile Present =
      sketch("diamond", 0, 5, {{0, 1}, {0, 2}, {1, 3}, {2, 4}, {4, 3}});
  Match Found = matchByName(Present, {diamond(0, 100)});
  ASSERT_EQ(Found.Result, Outcome::AppliedStale);
  EXPECT_EQ(planLayout(*Found.Flow).Order, (Nodes{0, 2, 4, 3, 1}));
}

TEST(Matching, PoorMatchIsLeftAlone) {
  FunctionProfile Present = diamond(0, 0);
  for (BlockProfile &Block : Present.Blocks)
    Block.Fingerprint = ~Block.Fingerprint;
  Match Found = matchByName(Present, {diamond(0, 100)});
  EXPECT_EQ(Found.Result, Outcome::PoorMatch);
  EXPECT_FALSE(Found.Flow);
}

TEST(Matching, ProbesPairBlocksWhoseCodeChanged) {
  FunctionProfile Recorded = diamond(0, 100), Present = diamond(0, 0);
  for (uint64_t Node = 0; Node < 4; ++Node) {
    Recorded.Blocks[Node].Probes = Present.Blocks[Node].Probes = {{7, Node}};
    Present.Blocks[Node].Fingerprint = ~Present.Blocks[Node].Fingerprint;
  }
  std::swap(Present.Blocks[1].Probes, Present.Blocks[2].Probes);
  Match Found = matchByName(Present, {Recorded});
  ASSERT_EQ(Found.Result, Outcome::AppliedStale);
  EXPECT_EQ(planLayout(*Found.Flow).Order, (Nodes{0, 1, 3, 2}));
}

TEST(Matching, OtherInliningIsNoPoorMatch) {
  FunctionProfile Recorded = diamond(0, 100), Present = diamond(0, 0);
  for (uint64_t Node = 0; Node < 4; ++Node) {
    Recorded.Blocks[Node].Probes = {{8, Node}};
    Present.Blocks[Node].Probes = {{9, Node}};
    Present.Blocks[Node].Fingerprint = ~Present.Blocks[Node].Fingerprint;
  }
  EXPECT_EQ(matchByName(Present, {Recorded}).Result, Outcome::PoorMatch);

  Recorded.Blocks[0].Probes = Present.Blocks[0].Probes = {{7, 0}};
  EXPECT_EQ(matchByName(Present, {Recorded}).Result, Outcome::AppliedStale);
}

TEST(Matching, AStaleBlockThatTheGuideCallsHotIsNotSplitOff) {
  auto HotBlocks = [](bool IsGuided, bool IsStale, uint64_t Percent) {
    FunctionFacts Function{"f", diamond(0, 0)};
    Function.IsGuided = IsGuided;
    Function.Present.Blocks[3].Fingerprint += IsStale;
    auto &Next = Function.Present.Blocks[0].Successors;
    Next[0].Probability = CertainProbability / 100 * Percent;
    Next[1].Probability = CertainProbability - Next[0].Probability;
    Match Found = matchByName(Function.Present, {diamond(0, 100)});
    return decideByMatch(Function, Found, {}).Layout.value_or(Plan()).HotCount;
  };
  EXPECT_EQ(HotBlocks(true, true, 50), 4U);
  EXPECT_EQ(HotBlocks(true, true, 1), 3U);
  EXPECT_EQ(HotBlocks(true, false, 50), 3U);
  EXPECT_EQ(HotBlocks(false, true, 50), 3U);
}

TEST(Matching, RenamedFunctionNeedsNearlyTheSameCode) {
  FunctionProfile Present = diamond(0, 0, "new_name");
  EXPECT_EQ(matchRenamed(Present, {diamond(0, 100)}).Result,
            Outcome::AppliedRenamed);
  for (uint32_t Node : {1, 2})
    Present.Blocks[Node].Fingerprint = ~Present.Blocks[Node].Fingerprint;
  EXPECT_EQ(matchRenamed(Present, {diamond(0, 100)}).Result,
            Outcome::NotProfiled);
}

TEST(Matching, AnyTwoGraphsGiveAPlanOrNone) {
  unsigned Planned = 0;
  for (uint64_t Seed = 0; Seed < 300; ++Seed) {
    FunctionProfile Present = wildFunction(Seed + 1000);
    Match Found = matchByName(Present, {wildFunction(Seed)});
    if (!Found.Flow)
      continue;
    ++Planned;
    EXPECT_EQ(planLayout(*Found.Flow).Order.size(), Present.Blocks.size());
  }
  EXPECT_GT(Planned, 100U);
}

} // namespace
