// Turns what a recording says about a function into counts that agree with its
// graph. Inputs lack different things, so each kind takes its own path:
//
//   Input             Known               Path
//   branch records    nearly every edge   repairFlow fills the few gaps
//   plain samples     no edge             estimateCounts fits a Markov chain
//   entries alone     the entry           flowOf follows the compiler's odds
//   a stale profile   the matched part    completeFlow extends it to new code,
//                                         then addGuidedCounts, with a guide
//   a guide           some blocks         fitEdges finds the edges between them
//
// They differ in how far they trust the input. Records are nearly exact, so
// repairFlow only raises counts and leaves what was never seen at zero, which
// lets it be split off. Samples are noisy and biased, so estimateCounts keeps
// none as a count and fits branch probabilities to all of them at once.
// completeFlow keeps the old counts, but takes new code to be warm, since no
// recording says otherwise. VisitSolver is no path of its own: it is the linear
// algebra that turns probabilities into counts, wherever those are given.
//
// Each gives a worse layout on another's input; docs/reference/benchmarks.md
// has the figures. Most callers want only flowOf, which picks among the first
// three.

#ifndef HOTWEAVE_LAYOUT_COUNTS_INFERENCE_H
#define HOTWEAVE_LAYOUT_COUNTS_INFERENCE_H

#include "layout/counts/FlowGraph.h"

namespace hotweave {

/// The best counts known: the estimates where there are any, else recordedFlow,
/// or the compiler's guess if records show only entries.
FlowGraph flowOf(const FunctionProfile &Function);

/// Whether records saw the function entered, and nothing of its inside, as for
/// one that `llvm-bolt` could not instrument.
bool isOpaque(const FunctionProfile &Function);

/// The counts of the branch records alone, after repairFlow.
FlowGraph recordedFlow(const FunctionProfile &Function);

/// Branch records miss edges that are no branch in the binary, and a trace
/// starts and stops anywhere. This raises the counts that such gaps left too
/// low, in linear time, and lowers none. A balanced graph stays as it is.
void repairFlow(FlowGraph &Flow);

/// Estimates are fixed-point numbers: this many make one recorded branch.
constexpr uint64_t EstimatesPerRecord = 10000;

/// Sets every estimate in \p Bound from its samples and edges together. A
/// profile without samples gets none.
void estimateCounts(Profile &Bound);

/// Routes flow along the unknown edges, from known nodes with more inflow than
/// outflow to those with less. Unknown counts must be zero. Takes linear time,
/// where LLVM's minimum-cost flow does not end on some graphs.
void completeFlow(FlowGraph &Flow, const std::vector<bool> &NodeIsKnown,
                  const std::vector<bool> &EdgeIsKnown);

/// Adds to a stale \p Flow the counts that follow from the odds in \p Function,
/// which a guide must have set. Where inlining has changed, a hot block may be
/// paired with another copy that never ran; the guide still knows it is hot.
void addGuidedCounts(FlowGraph &Flow, const FunctionProfile &Function);

/// Sets the count of every edge, of every node that is not \p IsKnown, and of
/// the entries. What the known counts leave open follows the compiler's odds.
/// They need not balance. No edge may lead to node 0.
void fitEdges(FlowGraph &Flow, const std::vector<bool> &IsKnown);

} // namespace hotweave

#endif
