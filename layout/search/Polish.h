// Local search on finished chains, which undoes choices that looked best early
// in the greedy merge and were not.

#ifndef HOTWEAVE_LAYOUT_SEARCH_POLISH_H
#define HOTWEAVE_LAYOUT_SEARCH_POLISH_H

#include "layout/search/CleanGraph.h"

namespace hotweave::search {

/// Reorders nodes within each chain where that gains. The entry stays put.
void polishChains(const CleanGraph &Clean, llvm::MutableArrayRef<Chain> Chains);

} // namespace hotweave::search

#endif
