// LLVM's ExtTSP as a second opinion, and what every layout must satisfy.

#ifndef HOTWEAVE_TEST_UNIT_SEARCH_ORACLE_H
#define HOTWEAVE_TEST_UNIT_SEARCH_ORACLE_H

#include "layout/search/ExtTsp.h"
#include "llvm/Transforms/Utils/CodeLayout.h"
#include <cmath>
#include <numeric>
#include <string>

namespace hotweave::test {

using Order = std::vector<uint32_t>;

inline Order inputOrder(const Graph &G) {
  Order Ids(G.Nodes.size());
  std::iota(Ids.begin(), Ids.end(), 0);
  return Ids;
}

inline Order layOut(const Graph &G) { return concatenate(computeChains(G)); }

/// Only for graphs that LLVM survives: no empty node, and no sum that wraps.
class Oracle {
public:
  explicit Oracle(Graph G) {
    G.raiseNodeCounts();
    for (const Graph::Node &Node : G.Nodes) {
      Sizes.push_back(Node.Size);
      Counts.push_back(Node.Count);
    }
    for (const Graph::Edge &Edge : G.Edges)
      Edges.push_back({Edge.From, Edge.To, Edge.Count});
  }

  double score(const Order &Ids) const {
    return llvm::codelayout::calcExtTspScore(
        std::vector<uint64_t>(Ids.begin(), Ids.end()), Sizes, Edges);
  }
  Order layOut() const {
    std::vector<uint64_t> Ids =
        llvm::codelayout::computeExtTspLayout(Sizes, Counts, Edges);
    return Order(Ids.begin(), Ids.end());
  }

private:
  std::vector<uint64_t> Sizes, Counts;
  std::vector<llvm::codelayout::EdgeCount> Edges;
};

/// The first promise of computeChains that \p Chains break, or nothing.
inline std::string brokenPromise(Graph G, const std::vector<Chain> &Chains,
                                 const ExtTspSettings &Settings = {}) {
  Order Ids = concatenate(Chains), Sorted = Ids;
  std::sort(Sorted.begin(), Sorted.end());
  if (Sorted != inputOrder(G))
    return "not a permutation";
  if (!Ids.empty() && Ids.front() != 0)
    return "the entry is not first";
  double Score = scoreOrder(G, Ids, Settings);
  if (!std::isfinite(Score) || Score < scoreOrder(G, Sorted, Settings))
    return "scores below the input order";

  G.raiseNodeCounts();
  for (size_t I = 0; I < Chains.size(); ++I) {
    const auto &[Nodes, Heat] = Chains[I];
    if (Nodes.empty())
      return "an empty chain";
    for (uint32_t Id : Nodes)
      if ((G.Nodes[Id].Count > 0) != Heat.has_value())
        return "a chain mixes nodes that ran with nodes that did not";
    if (Heat && !(std::isfinite(Heat->value()) && Heat->value() > 0))
      return "a density is not finite and positive";
    if (!Heat && !std::is_sorted(Nodes.begin(), Nodes.end()))
      return "nodes that never ran changed their order";
    if (I >= 2 && (!Chains[I - 1].Heat || Chains[I - 1].Heat < Heat))
      return "chains are not in order of density";
  }
  return "";
}

} // namespace hotweave::test

#endif
