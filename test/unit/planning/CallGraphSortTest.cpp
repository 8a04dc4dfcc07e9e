#include "layout/planning/CallGraphSort.h"
#include "test/unit/planning/Sketch.h"
#include "llvm/Transforms/Utils/CodeLayout.h"
#include <cmath>
#include <gtest/gtest.h>
#include <numeric>

using namespace hotweave;
using namespace hotweave::test;

namespace {

void addCall(CallGraph &Calls, Graph::Edge Call, uint64_t Offset) {
  Calls.Edges.push_back(Call);
  Calls.CallOffsets.push_back(Offset);
}

/// The part of the objective that rewards short calls.
template <typename Id>
double closeness(const CallGraph &Calls, const std::vector<Id> &Order) {
  std::vector<double> Start(Order.size());
  double End = 0, Sum = 0;
  for (Id Function : Order) {
    Start[Function] = End;
    End += Calls.Nodes[Function].Size;
  }
  for (auto [Call, Offset] : llvm::zip(Calls.Edges, Calls.CallOffsets)) {
    double Distance = std::abs(Start[Call.From] + Offset - Start[Call.To]);
    Sum += Call.Count * std::pow(std::max(Distance, 0.1), -0.25);
  }
  return Sum;
}

TEST(CallGraphSort, PutsEachCalleeOnTheSideOfItsCall) {
  CallGraph Calls;
  Calls.Nodes = {{50, 100}, {1000, 100}, {50, 100}, {100000, 1}};
  addCall(Calls, {1, 0, 100}, 990);
  addCall(Calls, {1, 2, 100}, 10);
  EXPECT_EQ(sortCallGraph(Calls), (Nodes{2, 1, 0, 3}));
}

TEST(CallGraphSort, SortsUnrelatedFunctionsByDensity) {
  CallGraph Calls;
  Calls.Nodes = {{100, 1}, {100, 50}, {10, 50}, {100, 1}};
  EXPECT_EQ(sortCallGraph(Calls), (Nodes{2, 1, 0, 3}));
}

TEST(CallGraphSort, KeepsEveryFunctionOnceWhateverTheNumbers) {
  for (uint64_t Seed = 0; Seed < 200; ++Seed) {
    std::mt19937_64 Random(Seed);
    auto Number = [&] {
      const uint64_t Choices[] = {0, 1, Random() % 300, MaxCount, Random()};
      return Choices[Random() % std::size(Choices)];
    };
    CallGraph Calls;
    Nodes All(Seed);
    std::iota(All.begin(), All.end(), 0);
    for (size_t I = 0; I < Seed; ++I)
      Calls.Nodes.push_back({Number(), Number()});
    for (size_t I = 0; I < 3 * Seed; ++I)
      addCall(Calls, {All[Random() % Seed], All[Random() % Seed], Number()},
              Number());
    Nodes Order = sortCallGraph(Calls);
    llvm::sort(Order);
    EXPECT_EQ(Order, All) << "seed " << Seed;
  }
}

TEST(CallGraphSort, MakesCallsAsShortAsLlvmDoes) {
  constexpr uint32_t Functions = 1000;
  // NOLINTNEXTLINE(bugprone-random-generator-seed)
  std::mt19937_64 Random(1);
  CallGraph Calls;
  std::vector<uint64_t> Sizes, Counts;
  std::vector<llvm::codelayout::EdgeCount> Edges;
  for (uint32_t I = 0; I < Functions; ++I) {
    Sizes.push_back(16 + Random() % 500);
    Calls.Nodes.push_back({Sizes.back(), 1});
  }
  for (uint32_t I = 0; I < 3 * Functions; ++I) {
    uint32_t From = I % Functions;
    uint32_t To = (From + 1 + Random() % (Functions - 1)) % Functions;
    uint64_t Count = uint64_t(1) << Random() % 12;
    addCall(Calls, {From, To, Count}, Random() % Sizes[From]);
    Edges.push_back({From, To, Count});
  }
  Calls.raiseNodeCounts();
  for (const Graph::Node &Function : Calls.Nodes)
    Counts.push_back(Function.Count);
  EXPECT_GT(closeness(Calls, sortCallGraph(Calls)),
            0.99 *
                closeness(Calls, llvm::codelayout::computeCacheDirectedLayout(
                                     Sizes, Counts, Edges, Calls.CallOffsets)));
}

} // namespace
