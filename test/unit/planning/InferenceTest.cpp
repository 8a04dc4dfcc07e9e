// From plain samples to edge counts.

#include "layout/counts/Inference.h"
#include "layout/counts/VisitSolver.h"
#include "layout/planning/Planner.h"
#include "test/unit/planning/Sketch.h"
#include <gtest/gtest.h>

using namespace hotweave;
using namespace hotweave::test;

namespace {

FlowGraph estimated(FunctionProfile Function) {
  Profile Bound{{}, {}, {std::move(Function)}};
  estimateCounts(Bound);
  return flowOf(Bound.Functions[0]);
}

FunctionProfile sampled(FunctionProfile Function, const Nodes &Hot) {
  for (uint32_t Node : Hot)
    sampleEvenly(Function.Blocks[Node], 20);
  return Function;
}

TEST(VisitSolver, SolvesALoopWithTwoEntries) {
  Graph Shape;
  Shape.Nodes.resize(4);
  Shape.Edges = {{0, 1}, {0, 2}, {1, 2}, {2, 1}, {2, 3}};
  VisitSolver Solver(Shape);
  Solver.setProbabilities({0.25, 0.75, 1, 0.9, 0.1});
  std::vector<double> Visits = {1, 0, 0, 0}, Costs = {0, 1, 0, 0};
  Solver.spreadForward(Visits);
  Solver.spreadBackward(Costs);
  EXPECT_NEAR(Visits[1], 9.25, 0.01);
  EXPECT_NEAR(Visits[2], 10, 0.01);
  EXPECT_NEAR(Visits[3], 1, 0.01);
  EXPECT_NEAR(Costs[0], Visits[1], 1e-9);
}

TEST(Estimator, SamplesChooseTheSide) {
  EXPECT_EQ(planLayout(estimated(sampled(diamond(0, 0), {0, 2, 3}))).Order,
            (Nodes{0, 2, 3, 1}));
  EXPECT_EQ(planLayout(estimated(sampled(diamond(0, 0), {0, 1, 3}))).Order,
            (Nodes{0, 1, 3, 2}));
}

TEST(Estimator, AnyNumberOfSamplesChoosesTheSameSide) {
  for (uint64_t Count = 1; Count; Count <<= 3) {
    FunctionProfile Function = diamond(0, 0);
    for (uint32_t Node : {0, 2, 3})
      sampleEvenly(Function.Blocks[Node], Count);
    FlowGraph Flow = estimated(Function);
    EXPECT_GT(edgeCount(Flow, 0, 2) / 5, edgeCount(Flow, 0, 1)) << Count;
  }
}

TEST(Estimator, UnsampledBlockBetweenSampledOnesIsHot) {
  FlowGraph Flow =
      estimated(sampled(sketch("f", 0, 3, {{0, 1}, {1, 2}}), {0, 2}));
  EXPECT_GT(Flow.Nodes[1].Count, 0U);
  EXPECT_EQ(planLayout(Flow).Order, (Nodes{0, 1, 2}));
}

TEST(Estimator, CompilerOddsDecideWhereSamplesDoNot) {
  FunctionProfile Function = diamond(0, 0);
  Function.Blocks[0].Samples.push_back({4, 1});
  Function.Blocks[0].Successors[0].Probability = CertainProbability / 100;
  FlowGraph Flow = estimated(Function);
  EXPECT_GT(edgeCount(Flow, 0, 2), 5 * edgeCount(Flow, 0, 1));
}

TEST(Estimator, FewSamplesSplitNoPlausibleBlock) {
  FunctionProfile Function = diamond(0, 0);
  Function.Blocks[2].Samples.push_back({4, 1});
  EXPECT_EQ(planLayout(estimated(Function)).HotCount, 4U);
}

TEST(Estimator, CalleeOfAHotBlockCountsAsHot) {
  Profile Bound{{},
                {},
                {sampled(diamond(0, 0, "caller"), {0, 2, 3}),
                 sketch("stranger", 0, 1, {}), sketch("tiny", 0, 1, {})}};
  Bound.Functions[0].Blocks[2].Calls.push_back({8, {"tiny"}});
  Bound.Functions[2].Blocks[0].Instructions = 2;
  estimateCounts(Bound);
  EXPECT_FALSE(Bound.Functions[1].ran());
  EXPECT_TRUE(Bound.Functions[2].ran());
}

TEST(Estimator, DividesAnIndirectCallAmongItsTargets) {
  // One block calls both functions: from one site, or from two.
  auto EntriesOfSeldom = [](uint64_t Offset) {
    Profile Bound{{},
                  {},
                  {sampled(diamond(0, 0, "caller"), {0, 2, 3}),
                   sampled(sketch("often", 19, 1, {}), {0}),
                   sketch("seldom", 1, 1, {})}};
    sampleEvenly(Bound.Functions[2].Blocks[0], 1);
    Bound.Functions[0].Blocks[2].Calls = {{8, {"often"}, 19},
                                          {Offset, {"seldom"}, 1}};
    estimateCounts(Bound);
    return double(Bound.Functions[2].EntryEstimate) /
           Bound.Functions[1].EntryEstimate;
  };
  EXPECT_LT(EntriesOfSeldom(8), 0.15);
  EXPECT_GT(EntriesOfSeldom(BlockInstructions * InstructionBytes),
            1.5 * EntriesOfSeldom(8));
}

TEST(Estimator, UsesSamplesAndEdgesTogether) {
  // Branch records know the first choice, and only samples know the second.
  FunctionProfile Function = sketch(
      "f", 500, 7,
      {{0, 1}, {0, 2, 500}, {1, 3}, {1, 4}, {2, 6, 500}, {3, 5}, {4, 5}});
  FlowGraph Flow = estimated(sampled(Function, {4, 5}));
  EXPECT_GT(edgeCount(Flow, 0, 2), 0U);
  EXPECT_GT(edgeCount(Flow, 2, 6), 0U);
  EXPECT_GT(edgeCount(Flow, 1, 4), edgeCount(Flow, 1, 3));
}

TEST(Estimator, BranchesAloneGetNoEstimate) {
  Profile Bound{{}, {}, {diamond(1, 2)}};
  Bound.Functions[0].EntryEstimate = 7;
  estimateCounts(Bound);
  EXPECT_EQ(Bound.Functions[0].EntryEstimate, 0U);
}

} // namespace
