// From a guide's block counts to the edge counts that become branch weights.
//
// LLVM keeps only the weights, and works the counts out again from them. So the
// edges must balance well enough to give the same counts back.

#ifndef HOTWEAVE_LAYOUT_GUIDE_GUIDEDFLOW_H
#define HOTWEAVE_LAYOUT_GUIDE_GUIDEDFLOW_H

#include "layout/counts/FlowGraph.h"
#include <map>

namespace hotweave {

/// The nodes of each loop, by its header.
using LoopNest = std::map<uint32_t, std::vector<uint32_t>>;

/// A copy of a block can lose its probe, as after a tail call, and the block
/// then counts too few. Raises each known count to what its neighbours prove.
void restoreLostCounts(FlowGraph &Flow, const std::vector<bool> &IsKnown,
                       const LoopNest &Loops);

/// Makes as much flow leave each node and each loop as enters it. A trace
/// seldom sees both ends of a long loop, and LLVM takes one that is never left
/// to run two billion times.
void conserveFlow(FlowGraph &Flow, const LoopNest &Loops);

} // namespace hotweave

#endif
