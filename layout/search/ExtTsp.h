// Block ordering by the extended travelling salesman problem (ExtTSP), from
// Newell and Pupyrev, "Improved Basic Block Reordering". An edge scores its
// count if it falls through, and a little if it is a short jump; the search
// looks for the order with the highest total. For example, if A branches to B
// 10 times and to C 90 times, and both go on to D, then A C D B makes 180 of
// the 200 edge counts fall through, where A B C D makes 100.
//
//   CleanGraph     bounds the input's numbers, and scores an order
//   GreedyMerge    joins chains of nodes, the pair that gains most first
//   SpliceFinder   finds the best way to join one pair
//   ChainSet       holds the chains
//   Polish         improves each finished chain by local search

#ifndef HOTWEAVE_LAYOUT_SEARCH_EXTTSP_H
#define HOTWEAVE_LAYOUT_SEARCH_EXTTSP_H

#include "layout/Graph.h"
#include "layout/search/Density.h"
#include "llvm/ADT/ArrayRef.h"
#include <optional>

namespace hotweave {

/// Weights are finite and not negative, and no jump outweighs a fall-through.
struct ExtTspSettings {
  double ConditionalFallThrough = 1.0;
  double UnconditionalFallThrough = 1.05;
  double JumpWeight = 0.1;
  uint64_t ForwardDistance = 1024;
  uint64_t BackwardDistance = 640;
  double MaxDensityRatio = 100;
};

/// Nodes that the search joined.
struct Chain {
  std::vector<uint32_t> Nodes;
  /// A chain that never ran has none.
  std::optional<Density> Heat;
};

/// Chains in layout order. Together they hold each node once, the entry first,
/// and never score below the input order. Takes any sizes and counts.
/// No chain mixes nodes that ran with nodes that did not: those form the last
/// chain, in their input order, except that such an entry stands alone.
std::vector<Chain> computeChains(const Graph &Input,
                                 const ExtTspSettings &Settings = {});

std::vector<uint32_t> concatenate(llvm::ArrayRef<Chain> Chains);

/// The ExtTSP score of \p Order, a permutation of the nodes.
double scoreOrder(const Graph &Input, llvm::ArrayRef<uint32_t> Order,
                  const ExtTspSettings &Settings = {});

} // namespace hotweave

#endif
