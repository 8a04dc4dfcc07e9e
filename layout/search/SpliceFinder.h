// Finds the splice of two chains that gains most.

#ifndef HOTWEAVE_LAYOUT_SEARCH_SPLICEFINDER_H
#define HOTWEAVE_LAYOUT_SEARCH_SPLICEFINDER_H

#include "layout/search/ChainSet.h"

namespace hotweave::search {

class SpliceFinder {
public:
  SpliceFinder(const CleanGraph &Clean, const ChainSet &Chains)
      : Clean(Clean), Chains(Chains), Promise(Clean.Nodes.size()) {}

  /// \p Between are the jumps between chains \p A and \p B. The entry stays in
  /// front. The gain is zero if no splice has any.
  Splice findBest(uint32_t A, uint32_t B, llvm::ArrayRef<uint32_t> Between);

private:
  void tryConcatenation(uint32_t HostId, uint32_t GuestId);
  void tryCuts(uint32_t HostId, uint32_t GuestId);
  void rankCuts(uint32_t HostId, uint32_t GuestId);
  void tryCut(uint32_t HostId, uint32_t GuestId, uint32_t Cut);

  const CleanGraph &Clean;
  const ChainSet &Chains;

  llvm::ArrayRef<uint32_t> Crossing;
  Splice Best;

  struct RankedCut {
    double Promise;
    uint32_t Node;
  };
  llvm::SmallVector<RankedCut, 32> Cuts;
  /// For each node, the most that a cut before it could gain, less the score of
  /// the fall-through that it breaks.
  std::vector<double> Promise;
};

} // namespace hotweave::search

#endif
