// Orders a graph's nodes so that hot edges fall through or jump a short way.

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
