// Works out edge counts from the counts of some blocks.

#ifndef HOTWEAVE_LAYOUT_COUNTS_EDGEFIT_H
#define HOTWEAVE_LAYOUT_COUNTS_EDGEFIT_H

#include "layout/counts/FlowGraph.h"

namespace hotweave {

/// Sets the count of every edge, of every node that is not \p IsKnown, and of
/// the entries. What the known counts leave open follows the compiler's odds.
/// They need not balance. No edge may lead to node 0.
void fitEdges(FlowGraph &Flow, const std::vector<bool> &IsKnown);

} // namespace hotweave

#endif
