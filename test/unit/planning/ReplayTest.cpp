// Counts that follow probes into code which was optimised in another way.

#include "layout/matching/Replay.h"
#include "layout/planning/Decision.h"
#include "profile/Probes.h"
#include "test/unit/planning/Sketch.h"
#include <gtest/gtest.h>

using namespace hotweave;
using namespace hotweave::test;

namespace {

/// Gives each block one letter of \p Letters as its probe, or none for a space.
/// The letter is its hash, and that plus \p Shift is its number.
FunctionProfile probed(FunctionProfile Function, llvm::StringRef Letters,
                       uint64_t Shape = 1, uint32_t Shift = 0) {
  for (auto [Block, Letter] : zip_equal(Function.Blocks, Letters.bytes()))
    if (Letter != ' ')
      Block.Probes = {
          {probeKey("f", Shape), ProbeLabel{Letter + Shift, Letter}.pack()}};
  return Function;
}

FlowGraph replayed(const FunctionProfile &Old, const FunctionProfile &New) {
  FlowGraph Flow(New);
  addReplayedCounts(Flow, Old, New);
  return Flow;
}

/// Two callers, a and b, each have a copy of the test t. That of a always goes
/// to x, and that of b to y.
FunctionProfile twoCopies() {
  return probed(sketch("f", 40, 10,
                       {{0, 1, 10},
                        {0, 2, 30},
                        {1, 3, 10},
                        {2, 4, 30},
                        {3, 5, 10},
                        {3, 6, 0},
                        {4, 7, 0},
                        {4, 8, 30},
                        {5, 9, 10},
                        {6, 9, 0},
                        {7, 9, 0},
                        {8, 9, 30}}),
                "eabttxyxyr");
}

/// The same with the copies in the other order, and a new block before each.
FunctionProfile movedCopies() {
  return sketch("f", 0, 12,
                {{0, 1},
                 {0, 2},
                 {1, 11},
                 {2, 10},
                 {10, 3},
                 {11, 4},
                 {3, 5},
                 {3, 6},
                 {4, 7},
                 {4, 8},
                 {5, 9},
                 {6, 9},
                 {7, 9},
                 {8, 9}});
}

void expectEachCopyKeptItsBranch(const FlowGraph &Flow) {
  EXPECT_GT(edgeCount(Flow, 4, 7), 0U);
  EXPECT_EQ(edgeCount(Flow, 3, 6), 3 * edgeCount(Flow, 4, 7));
  EXPECT_EQ(edgeCount(Flow, 3, 5), 0U);
  EXPECT_EQ(edgeCount(Flow, 4, 8), 0U);
}

TEST(Replay, EachCopyGetsTheCountsOfItsCaller) {
  expectEachCopyKeptItsBranch(
      replayed(twoCopies(), probed(movedCopies(), "eabttxyxyr  ")));
}

TEST(Replay, AnEditedFunctionGoesByItsBlocksHashes) {
  expectEachCopyKeptItsBranch(
      replayed(twoCopies(), probed(movedCopies(), "eabttxyxyrnm", /*Shape=*/2,
                                   /*Shift=*/5)));
}

TEST(Replay, OneCopyMayHaveLostItsProbe) {
  expectEachCopyKeptItsBranch(
      replayed(twoCopies(), probed(movedCopies(), "eab txyxyr  ")));
}

TEST(Replay, MergedCopiesGetTheSum) {
  FunctionProfile New = probed(
      sketch("f", 0, 7,
             {{0, 1}, {0, 2}, {1, 3}, {2, 3}, {3, 4}, {3, 5}, {4, 6}, {5, 6}}),
      "eabtxyr");
  FlowGraph Flow = replayed(twoCopies(), New);
  EXPECT_GT(edgeCount(Flow, 3, 4), 0U);
  EXPECT_EQ(edgeCount(Flow, 3, 4), edgeCount(Flow, 1, 3));
  EXPECT_EQ(edgeCount(Flow, 3, 5), 3 * edgeCount(Flow, 3, 4));
}

TEST(Replay, ALoopKeepsItsTurns) {
  FunctionProfile Old =
      probed(sketch("f", 1, 3, {{0, 1, 1}, {1, 1, 99}, {1, 2, 1}}), "elr");
  FunctionProfile New =
      probed(sketch("f", 0, 4, {{0, 1}, {1, 2}, {1, 3}, {3, 1}}), "elr ");
  FlowGraph Flow = replayed(Old, New);
  EXPECT_GT(edgeCount(Flow, 1, 2), 0U);
  EXPECT_EQ(edgeCount(Flow, 3, 1), 99 * edgeCount(Flow, 1, 2));
}

TEST(Replay, ItDecidesTheLayoutWherePairingIsMisled) {
  // Each copy has the fingerprints that the other one had.
  auto AfterEachTest = [](const FunctionProfile &New) {
    FunctionFacts Facts{"f", New};
    Plan Layout =
        *decideByMatch(Facts, matchByName(New, {twoCopies()}), {}).Layout;
    return std::pair(llvm::find(Layout.Order, 3)[1],
                     llvm::find(Layout.Order, 4)[1]);
  };
  EXPECT_EQ(AfterEachTest(probed(movedCopies(), "eabttxyxyr  ")),
            std::pair(6U, 7U));
  EXPECT_EQ(AfterEachTest(movedCopies()), std::pair(5U, 8U));
}

TEST(Replay, AnyTwoGraphsLoseNoCount) {
  for (uint64_t Seed = 0; Seed < 2000; ++Seed) {
    std::mt19937_64 Random(Seed);
    auto Wild = [&] {
      FunctionProfile Function = wildFunction(Random());
      for (BlockProfile &Block : Function.Blocks)
        while (Random() % 2)
          Block.Probes.push_back({probeKey("f", Random() % 2), Random() % 4});
      return Function;
    };
    FunctionProfile Old = Wild(), New = Wild();
    FlowGraph Before = flowOf(New), After = Before;
    addReplayedCounts(After, Old, New);
    for (auto [Was, Is] : llvm::zip_equal(Before.Edges, After.Edges)) {
      ASSERT_GE(Is.Count, Was.Count) << Seed;
      ASSERT_GE(After.Nodes[Is.To].Count, Is.Count) << Seed;
    }
  }
}

} // namespace
