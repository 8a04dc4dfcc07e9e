// From counts to an order, a split, alignments and an order of functions.

#include "layout/planning/Planner.h"
#include "layout/counts/Inference.h"
#include "layout/planning/Evaluation.h"
#include "layout/planning/FunctionOrder.h"
#include "test/unit/planning/Sketch.h"
#include <gtest/gtest.h>

using namespace hotweave;
using namespace hotweave::test;

namespace {

TEST(Planner, HotSideFallsThroughAndUnrunSideIsSplit) {
  Plan Layout = planLayout(flowOf(diamond(0, 100)));
  EXPECT_EQ(Layout.Order, (Nodes{0, 2, 3, 1}));
  EXPECT_EQ(Layout.HotCount, 3U);
}

TEST(Planner, SideThatRanIsSplitOnlyIfVeryRare) {
  Plan Layout = planLayout(flowOf(diamond(1, 100)));
  EXPECT_EQ(Layout.Order, (Nodes{0, 2, 3, 1}));
  EXPECT_EQ(Layout.HotCount, 4U);
  EXPECT_EQ(planLayout(flowOf(diamond(1, 100000))).HotCount, 3U);
}

TEST(Planner, PinnedBlockIsNotSplit) {
  PlanSettings Settings{true, {false, true, false, false}};
  EXPECT_EQ(planLayout(flowOf(diamond(0, 100)), Settings).HotCount, 4U);
}

TEST(Planner, LandingPadsShareOnePart) {
  FunctionProfile Function = sketch("f", 9, 4, {{0, 1, 9}, {0, 2}, {0, 3}});
  Function.Blocks[2].Flags = Function.Blocks[3].Flags =
      BlockProfile::LandingPad;
  EXPECT_EQ(planLayout(flowOf(Function)).HotCount, 2U);
  sampleEvenly(Function.Blocks[3], 1);
  EXPECT_EQ(planLayout(flowOf(Function)).HotCount, 4U);
}

TEST(Planner, AllZeroProfileChangesNothing) {
  Plan Layout = planLayout(flowOf(diamond(0, 0)));
  EXPECT_EQ(Layout.Order, (Nodes{0, 1, 2, 3}));
  EXPECT_EQ(Layout.HotCount, 4U);
}

TEST(Planner, EntriesAloneSplitOnlyWhatTheCompilerRulesOut) {
  FunctionProfile Function = diamond(0, 0);
  Function.EntryCount = 1000;
  EXPECT_EQ(planLayout(flowOf(Function)).HotCount, 4U);
  Function.Blocks[0].Successors[0].Probability = 1;
  EXPECT_EQ(planLayout(flowOf(Function)).HotCount, 3U);
}

TEST(Planner, AlignsOnlyLoopsThatRepeat) {
  auto IsAligned = [](uint64_t Repeats) -> bool {
    return planLayout(flowOf(sketch("f", 10, 3,
                                    {{0, 1, 10}, {1, 1, Repeats}, {1, 2, 10}})))
        .Aligned[1];
  };
  EXPECT_TRUE(IsAligned(10000));
  EXPECT_FALSE(IsAligned(10));
}

TEST(Planner, CountsTakenBranches) {
  FlowGraph Flow = flowOf(diamond(1, 100));
  EXPECT_EQ(takenBranches(Flow, planUnchanged(Flow)), 101);
  EXPECT_EQ(takenBranches(Flow, planLayout(Flow)), 2);
}

TEST(Planner, AnyProfileGivesAPermutationAndPositiveDensities) {
  for (uint64_t Seed = 0; Seed < 300; ++Seed) {
    SCOPED_TRACE(Seed);
    Profile Bound{{}, {}, {wildFunction(Seed)}};
    if (Seed % 2)
      estimateCounts(Bound);
    FlowGraph Flow = flowOf(Bound.Functions[0]);
    EXPECT_EQ(orderFunctions(Bound).size(), Bound.Functions[0].ran() ? 1U : 0U);
    for (Plan Layout : {planLayout(Flow), planAtRandom(Flow, {}, Seed)}) {
      EXPECT_EQ(Layout.Order.front(), 0U);
      EXPECT_GE(Layout.HotCount, 1U);
      for (const Chain &Each : Layout.Chains)
        EXPECT_TRUE(!Each.Heat || Each.Heat->value() > 0);
      std::sort(Layout.Order.begin(), Layout.Order.end());
      EXPECT_EQ(Layout.Order, planUnchanged(Flow).Order);
    }
  }
}

TEST(FlowRepair, JoinsAnUnenteredBlockToTheEntry) {
  FlowGraph Flow =
      recordedFlow(sketch("f", 0, 4, {{0, 1}, {0, 2}, {1, 3}, {2, 3, 50}}));
  EXPECT_EQ(Flow.EntryCount, 50U);
  EXPECT_EQ(edgeCount(Flow, 0, 2), 50U);
  EXPECT_EQ(Flow.Nodes[1].Count, 0U);
}

TEST(FlowRepair, FillsAMissingFallThrough) {
  FlowGraph Flow = recordedFlow(
      sketch("f", 100, 4, {{0, 1}, {0, 2, 30}, {1, 3, 70}, {2, 3}}));
  EXPECT_EQ(edgeCount(Flow, 0, 1), 70U);
  EXPECT_EQ(edgeCount(Flow, 2, 3), 30U);
}

TEST(FunctionOrder, CalleeJoinsItsCallerAndIdleFunctionsAreLeftOut) {
  Profile Bound{{},
                {},
                {diamond(0, 1000, "caller"), diamond(0, 0, "idle"),
                 diamond(0, 1000, "loner"), diamond(0, 1000, "worker")}};
  Bound.Functions[0].Blocks[3].Calls.push_back({4, {"worker"}, 1000});
  std::vector<size_t> Order = orderFunctions(Bound);
  ASSERT_EQ(Order.size(), 3U);
  auto PlaceOf = [&](size_t Function) {
    return std::find(Order.begin(), Order.end(), Function) - Order.begin();
  };
  EXPECT_EQ(PlaceOf(3), PlaceOf(0) + 1);
}

TEST(Evaluation, JudgesAProfileByTheReferenceCounts) {
  Profile Truth{{}, {}, {diamond(10, 1000)}};
  Profile Wrong{{}, {}, {diamond(1000, 10)}};
  EXPECT_EQ(evaluateLayout({}, Truth).TakenBranches, 1010);
  EXPECT_EQ(evaluateLayout(Truth, Truth).TakenBranches, 20);
  EXPECT_EQ(evaluateLayout(Wrong, Truth).TakenBranches, 2000);
}

} // namespace
