// Layouts whose right answer is known, and inputs that once broke a search.

#include "profile/support/Counts.h"
#include "test/unit/search/Oracle.h"
#include "utils/dev/benchmarks/native/Shapes.h"
#include <gtest/gtest.h>

using namespace hotweave;
using namespace hotweave::test;

namespace {

Graph graphOf(size_t Nodes, std::vector<Graph::Edge> Edges,
              uint64_t Size = 16) {
  return {std::vector<Graph::Node>(Nodes, {Size, 0}), std::move(Edges)};
}

std::vector<Order> chainsOf(const Graph &G,
                            const ExtTspSettings &Settings = {}) {
  std::vector<Chain> Chains = computeChains(G, Settings);
  EXPECT_EQ(brokenPromise(G, Chains, Settings), "");
  std::vector<Order> Ids;
  Ids.reserve(Chains.size());
  for (const Chain &Part : Chains)
    Ids.push_back(Part.Nodes);
  return Ids;
}

using Chains = std::vector<Order>;

TEST(Density, IsFiniteAndPositiveOrAbsent) {
  static_assert(!std::is_default_constructible_v<Density>);
  static_assert(!std::is_constructible_v<Density, double>);
  EXPECT_FALSE(Density::of(0, 0));
  EXPECT_FALSE(Density::of(0, 8));
  EXPECT_EQ(Density::of(6, 0)->value(), 6);
  EXPECT_EQ(Density::of(6, 4)->value(), 1.5);
  Density Least = *Density::of(1, MaxCount), Most = *Density::of(MaxCount, 1);
  EXPECT_EQ(Least.value(), 0x1p-64);
  EXPECT_EQ(Least.ratioTo(Most), 0x1p128);
  EXPECT_EQ(Most.ratioTo(Least), 0x1p128);
}

TEST(Score, WeighsEachKindOfEdge) {
  EXPECT_DOUBLE_EQ(scoreOrder(graphOf(2, {{0, 1, 100}}), {0, 1}), 105);
  EXPECT_DOUBLE_EQ(scoreOrder(graphOf(3, {{0, 1, 100}, {0, 2, 0}}), {0, 1, 2}),
                   100);
  EXPECT_DOUBLE_EQ(scoreOrder(graphOf(3, {{0, 2, 100}}, 256), {0, 1, 2}), 7.5);
  EXPECT_DOUBLE_EQ(scoreOrder(graphOf(2, {{1, 0, 100}}, 160), {0, 1}), 5);
  EXPECT_EQ(scoreOrder(graphOf(3, {{0, 2, 100}}, 1024), {0, 1, 2}), 0);
  EXPECT_EQ(scoreOrder(graphOf(2, {{1, 0, 100}}, 321), {0, 1}), 0);
}

TEST(Score, AddressesDoNotWrap) {
  Graph G = graphOf(4, {{0, 3, 100}}, uint64_t(1) << 63);
  EXPECT_EQ(scoreOrder(G, {0, 1, 2, 3}), 0);
}

TEST(ExtTsp, TinyGraphs) {
  EXPECT_EQ(chainsOf({}), Chains());
  EXPECT_EQ(chainsOf(graphOf(1, {})), Chains({{0}}));
  EXPECT_EQ(chainsOf(graphOf(1, {{0, 0, 5}})), Chains({{0}}));
}

TEST(ExtTsp, TheHotSideFallsThrough) {
  Graph G = graphOf(4, {{0, 1, 10}, {0, 2, 90}, {1, 3, 10}, {2, 3, 90}});
  EXPECT_EQ(chainsOf(G), Chains({{0, 2, 3, 1}}));
}

TEST(ExtTsp, CutsAChainToLetABlockIn) {
  Graph G = graphOf(3, {{0, 1, 60}, {0, 2, 40}, {2, 1, 40}});
  EXPECT_EQ(chainsOf(G), Chains({{0, 2, 1}}));
}

TEST(ExtTsp, RotatesALoop) {
  Graph G = graphOf(4, {{0, 1, 10}, {1, 2, 100}, {1, 3, 10}, {2, 1, 100}});
  EXPECT_EQ(chainsOf(G), Chains({{0, 2, 1, 3}}));
}

TEST(ExtTsp, TheEntryStaysFirstInALoop) {
  Graph G = graphOf(3, {{0, 1, 1}, {0, 2, 1}, {2, 0, 50}, {1, 2, 50}});
  EXPECT_EQ(chainsOf(G), Chains({{0, 1, 2}}));
}

TEST(ExtTsp, KeepsFarColderChainsApart) {
  Graph G = graphOf(3, {{0, 2, 1000}, {0, 1, 1}});
  EXPECT_EQ(chainsOf(G), Chains({{0, 2}, {1}}));
  ExtTspSettings Settings;
  Settings.MaxDensityRatio = 2000;
  EXPECT_EQ(chainsOf(G, Settings), Chains({{0, 2, 1}}));
}

TEST(ExtTsp, FallsBackToTheInputOrderWithoutItsColdNodes) {
  // By density 3 would come between 0 and 2.
  Graph G = graphOf(4, {{0, 2, 1}, {2, 3, 1}});
  G.Nodes[0].Count = 1000;
  G.Nodes[3].Count = 1000;
  EXPECT_EQ(chainsOf(G), Chains({{0, 2, 3}, {1}}));
}

TEST(ExtTsp, NodesThatNeverRanKeepTheirOrderAtTheEnd) {
  Graph G = graphOf(6, {{0, 5, 9}, {0, 4, 0}, {4, 1, 0}, {1, 2, 0}, {5, 3, 9}});
  EXPECT_EQ(chainsOf(G), Chains({{0, 5, 3}, {1, 2, 4}}));
}

TEST(Regression, ZeroCountBlockOnANonZeroEdge) {
  Graph G = graphOf(3, {{0, 2, 50}, {2, 1, 50}});
  G.Nodes[0].Count = G.Nodes[1].Count = 50;
  EXPECT_EQ(chainsOf(G), Chains({{0, 2, 1}}));
  EXPECT_EQ(computeChains(G).front().Heat, Density::of(150, 48));
}

TEST(Regression, ZeroSizeBlocks) {
  Graph G = graphOf(4, {{0, 3, 7}, {3, 2, 7}, {2, 1, 7}}, 0);
  EXPECT_EQ(chainsOf(G), Chains({{0, 3, 2, 1}}));
  EXPECT_EQ(computeChains(G).front().Heat->value(), 7);
}

TEST(Regression, AllZeroProfile) {
  Graph G = graphOf(4, {{0, 3, 0}, {3, 1, 0}});
  EXPECT_EQ(chainsOf(G), Chains({{0}, {1, 2, 3}}));
}

TEST(Regression, UnreachableHotBlocks) {
  Graph G = graphOf(5, {{0, 1, 0}, {4, 3, 10}});
  G.Nodes[2].Count = 5;
  EXPECT_EQ(chainsOf(G), Chains({{0}, {4, 3}, {2}, {1}}));
}

TEST(Regression, SelfLoops) {
  Graph G =
      graphOf(3, {{0, 0, 9}, {0, 2, 5}, {2, 2, 90}, {2, 1, 5}, {1, 1, 9}});
  EXPECT_EQ(chainsOf(G), Chains({{0, 2, 1}}));
}

TEST(Regression, CountsAndSizesNearTheLimit) {
  for (uint64_t Size : {uint64_t(16), MaxCount}) {
    Graph G = graphOf(4,
                      {{0, 3, MaxCount},
                       {0, 1, MaxCount / 8},
                       {3, 2, MaxCount - 1},
                       {2, 1, MaxCount}},
                      Size);
    EXPECT_EQ(chainsOf(G), Chains({{0, 3, 2, 1}}));
  }
}

TEST(Regression, RepeatedEdgesAddUp) {
  Graph G = graphOf(3, {{0, 1, 10}, {0, 2, 6}, {0, 2, 6}});
  EXPECT_EQ(chainsOf(G), Chains({{0, 2, 1}}));
}

TEST(Regression, EdgesToNowhereAreIgnored) {
  Graph G = graphOf(3, {{0, 2, 10}, {2, 7, 99}, {9, 1, 99}});
  EXPECT_EQ(layOut(G), Order({0, 2, 1}));
}

TEST(Shapes, ScoreCloseToLlvm) {
  for (const auto &[Name, G] : bench::generateShapes(120)) {
    Oracle Llvm(G);
    EXPECT_GE(Llvm.score(layOut(G)), 0.99 * Llvm.score(Llvm.layOut())) << Name;
  }
}

TEST(Shapes, KeepThePromisesWhenChainsAreTooLongToCut) {
  for (const auto &[Name, G] : bench::generateShapes(2500))
    EXPECT_EQ(brokenPromise(G, computeChains(G)), "") << Name;
}

TEST(Shapes, FindAShuffledPathOfFiftyThousandBlocks) {
  constexpr uint32_t Blocks = 50000, CoprimeStep = 7919;
  Graph G = graphOf(Blocks, {});
  Order Path = {0};
  for (uint32_t I = 1; I < Blocks; ++I) {
    Path.push_back(I * CoprimeStep % Blocks);
    G.Edges.push_back({Path[I - 1], Path[I], 50 + I * I % 50});
  }
  EXPECT_TRUE(layOut(G) == Path);
}

} // namespace
