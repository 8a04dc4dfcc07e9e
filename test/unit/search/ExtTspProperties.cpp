// What holds for every graph.

#include "layout/search/SpliceFinder.h"
#include "profile/support/Counts.h"
#include "test/unit/search/Oracle.h"
#include "utils/dev/benchmarks/native/BoltGraphs.h"
#include "llvm/Support/FileSystem.h"
#include <gtest/gtest.h>
#include <rapidcheck.h>

using namespace hotweave;
using namespace hotweave::test;

namespace {

uint64_t pick(uint64_t Low, uint64_t High) {
  return *rc::gen::resize(100, rc::gen::inRange(Low, High + 1));
}

uint64_t anyNumber() {
  switch (pick(0, 7)) {
  case 0:
  case 1:
    return 0;
  case 2:
    return MaxCount - pick(0, 2);
  case 3:
    return uint64_t(1) << pick(0, 63);
  default:
    return pick(1, 200);
  }
}

uint64_t ordinaryNumber() { return pick(1, 300); }

Graph generateGraph(uint64_t (*Number)()) {
  Graph G;
  G.Nodes.resize(pick(1, 24));
  for (Graph::Node &Node : G.Nodes)
    Node = {Number(), pick(0, 2) ? 0 : Number()};
  auto AnyNode = [&] { return uint32_t(pick(0, G.Nodes.size() - 1)); };
  G.Edges.resize(pick(0, 3 * G.Nodes.size()));
  for (Graph::Edge &Edge : G.Edges)
    Edge = {AnyNode(), AnyNode(), pick(0, 4) ? Number() : 0};
  return G;
}

bool isClose(double A, double B) { return std::abs(A - B) <= 1e-9 * (1 + B); }

TEST(Property, PromisesHoldForAnyNumbers) {
  EXPECT_TRUE(rc::check([] {
    Graph G = generateGraph(pick(0, 1) ? anyNumber : ordinaryNumber);
    RC_ASSERT(brokenPromise(G, computeChains(G)) == "");
  }));
}

TEST(Property, PromisesHoldForAnySettings) {
  EXPECT_TRUE(rc::check([] {
    Graph G = generateGraph(anyNumber);
    ExtTspSettings Settings;
    Settings.JumpWeight = double(pick(0, 10)) / 10;
    Settings.ForwardDistance = anyNumber();
    Settings.BackwardDistance = anyNumber();
    Settings.MaxDensityRatio = double(anyNumber());
    RC_ASSERT(brokenPromise(G, computeChains(G, Settings), Settings) == "");
  }));
}

TEST(Property, IsTheSameOnEveryRun) {
  EXPECT_TRUE(rc::check([] {
    Graph G = generateGraph(anyNumber);
    Order First = layOut(G);
    layOut(generateGraph(ordinaryNumber));
    RC_ASSERT(layOut(Graph(G)) == First);
  }));
}

TEST(Property, ScoresAnyOrderAsLlvmDoes) {
  EXPECT_TRUE(rc::check([] {
    Graph G = generateGraph(ordinaryNumber);
    Order Ids = inputOrder(G);
    for (size_t I = 1; I < Ids.size(); ++I)
      std::swap(Ids[I], Ids[pick(0, I)]);
    RC_ASSERT(isClose(scoreOrder(G, Ids), Oracle(G).score(Ids)));
  }));
}

/// The score of the jumps inside chains, self-loops aside.
double innerScore(const search::CleanGraph &Clean,
                  const search::ChainSet &Chains) {
  double Total = 0;
  for (const search::CleanGraph::Jump &Edge : Clean.Jumps)
    if (Edge.From != Edge.To &&
        Chains.place(Edge.From).Owner == Chains.place(Edge.To).Owner)
      Total += Clean.score(Edge, Chains.gap(Edge));
  return Total;
}

TEST(Property, ASpliceGainsWhatItPredicts) {
  EXPECT_TRUE(rc::check([] {
    search::CleanGraph Clean(generateGraph(ordinaryNumber), {});
    search::ChainSet Chains(Clean);
    search::SpliceFinder Finder(Clean, Chains);
    auto OwnersOf = [&](const search::CleanGraph::Jump &Edge) {
      return std::pair<uint32_t, uint32_t>(std::minmax(
          Chains.place(Edge.From).Owner, Chains.place(Edge.To).Owner));
    };
    for (const search::CleanGraph::Jump &Edge : Clean.Jumps) {
      auto [A, B] = OwnersOf(Edge);
      if (A == B)
        continue;
      Order Between;
      for (uint32_t Id = 0; Id < Clean.Jumps.size(); ++Id)
        if (OwnersOf(Clean.Jumps[Id]) == OwnersOf(Edge))
          Between.push_back(Id);
      search::Splice Plan = Finder.findBest(A, B, Between);
      if (Plan.Gain == 0)
        continue;
      double Before = innerScore(Clean, Chains);
      Chains.apply(Plan, Between);
      RC_ASSERT(isClose(innerScore(Clean, Chains), Before + Plan.Gain));
    }
  }));
}

TEST(RealGraphs, ScoreAtLeastAsMuchAsLlvm) {
  const char *Folder = std::getenv("HOTWEAVE_DATA_DIR");
  std::string Path =
      std::string(Folder ? Folder : "") + "/profiles/clang.fdata.zst";
  if (!llvm::sys::fs::exists(Path))
    GTEST_SKIP() << "HOTWEAVE_DATA_DIR has no profiles/clang.fdata.zst";
  std::vector<Graph> Graphs =
      bench::graphsThatRan(llvm::ExitOnError()(bench::readBoltGraphs(Path)));
  ASSERT_EQ(Graphs.size(), 9323u);
  double OurTotal = 0, LlvmTotal = 0;
  for (const Graph &G : Graphs) {
    std::vector<Chain> Chains = computeChains(G);
    ASSERT_EQ(brokenPromise(G, Chains), "");
    Oracle Llvm(G);
    OurTotal += Llvm.score(concatenate(Chains));
    LlvmTotal += Llvm.score(Llvm.layOut());
  }
  EXPECT_GE(OurTotal, LlvmTotal);
}

} // namespace
