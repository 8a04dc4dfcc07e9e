// Carries counts between two builds of a function that were optimised
// differently, by following the recorded flow through the new code.
//
// Inlining, unrolling and threading make copies of a block, and which copy runs
// depends on the way that led there. Pairing blocks one to one cannot tell. But
// both builds pass the same probes in the same order, so the old one's sequence
// of probes picks out a way through the new one.

#ifndef HOTWEAVE_LAYOUT_MATCHING_REPLAY_H
#define HOTWEAVE_LAYOUT_MATCHING_REPLAY_H

#include "layout/counts/FlowGraph.h"

namespace hotweave {

/// Adds the replayed counts of \p Old to \p Flow, which has the counts that
/// pairing gave to \p New. Those then decide only where the replay did not get,
/// or had a choice. The sum is on a larger scale than either.
void addReplayedCounts(FlowGraph &Flow, const FunctionProfile &Old,
                       const FunctionProfile &New);

} // namespace hotweave

#endif
