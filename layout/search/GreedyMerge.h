// Merges the pair of chains that gains most, until no pair gains.

#ifndef HOTWEAVE_LAYOUT_SEARCH_GREEDYMERGE_H
#define HOTWEAVE_LAYOUT_SEARCH_GREEDYMERGE_H

#include "layout/search/CleanGraph.h"

namespace hotweave::search {

/// The nodes that ran, as chains in no particular order. If the entry ran, it
/// heads its chain.
std::vector<Chain> mergeGreedily(const CleanGraph &Clean,
                                 double MaxDensityRatio);

} // namespace hotweave::search

#endif
