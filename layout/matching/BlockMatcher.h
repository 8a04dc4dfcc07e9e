// Carries a profile's counts over to a function that may have changed.

#ifndef HOTWEAVE_LAYOUT_MATCHING_BLOCKMATCHER_H
#define HOTWEAVE_LAYOUT_MATCHING_BLOCKMATCHER_H

#include "layout/counts/Inference.h"

namespace hotweave {

/// Whether block IDs mean the same in both. A profile from a binary built
/// without the plugin has no fingerprints, and is judged by its IDs alone.
bool haveSameGraph(const FunctionProfile &Old, const FunctionProfile &New);

/// \p Old's counts and sizes on \p New's nodes. They must have the same graph.
FlowGraph copyCounts(const FunctionProfile &Old, const FunctionProfile &New);

/// Pairs the blocks of two versions of a function.
class BlockMatch {
public:
  BlockMatch(const FunctionProfile &Old, const FunctionProfile &New);

  /// Of the old blocks that ran, weighted by size, the share that was
  /// recognised by its code and not only by its place in the graph.
  double quality() const;
  /// The share recognised among all blocks, whether they ran or not.
  double similarity() const;
  /// Counts for the new version, inferred where there is no old one to copy.
  FlowGraph transferCounts() const;
  /// Whether both come from the same IR, and differ in how it was optimised.
  bool sharesProbes() const;

private:
  static constexpr uint32_t None = UINT32_MAX;
  /// What two blocks must share to pair: all the bits of a fingerprint mask.
  using Likeness = uint64_t;
  using NodeList = llvm::SmallVector<uint32_t, 4>;

  void pair(uint32_t OldNode, uint32_t NewNode);
  void pairByProbes();
  void pairUnique(const NodeList &OldNodes, const NodeList &NewNodes,
                  Likeness Mask);
  void pairNeighbours(Likeness Mask);
  void pairInOrder(Likeness Mask);
  bool isRecognised(uint32_t OldNode) const;

  const FunctionProfile &Old, &New;
  FlowGraph OldFlow, NewFlow;
  std::vector<uint32_t> NewOf, OldOf;
  /// The paired old nodes, in the order that they were paired.
  std::vector<uint32_t> Paired;
};

} // namespace hotweave

#endif
