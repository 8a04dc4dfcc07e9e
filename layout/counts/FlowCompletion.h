// Gives counts to the parts of a graph that its profile has never seen.

#ifndef HOTWEAVE_LAYOUT_COUNTS_FLOWCOMPLETION_H
#define HOTWEAVE_LAYOUT_COUNTS_FLOWCOMPLETION_H

#include "layout/counts/FlowGraph.h"

namespace hotweave {

/// Leads what known nodes have left over, along unknown edges, to known nodes
/// that lack as much. Unknown counts must be zero. Takes linear time, where
/// LLVM's minimum-cost flow does not end on some graphs.
void completeFlow(FlowGraph &Flow, const std::vector<bool> &NodeIsKnown,
                  const std::vector<bool> &EdgeIsKnown);

} // namespace hotweave

#endif
