// Turns what a recording says about a function into counts that agree with its
// graph. Each kind of input lacks something else, so each has its own solver.
//
//   Input              What is known      Solver           File
//   branch records     nearly every edge  repairFlow       FlowRepair.cpp
//   plain samples      no edge            estimateCounts   Estimator.cpp
//   a stale profile    the matched part   completeFlow     FlowCompletion.cpp
//   a guide            some blocks        fitEdges         EdgeFit.cpp
//   entry counts only  the branches' odds guessedFlow      OddsCounts.cpp
//   stale, and guided  the branches' odds addGuidedCounts  OddsCounts.cpp
//
// The solvers differ in how far they trust their input. Branch records are
// nearly exact, so repairFlow only raises counts, and leaves code that was
// never seen at zero, which lets it be split off. Samples are noisy and biased,
// so estimateCounts fits branch probabilities to all of them at once.
// completeFlow keeps the old counts, but assumes that new code is warm, since
// no recording says otherwise. The last two rows are one method, which turns
// probabilities into counts with VisitSolver.
//
// Each solver gives a worse layout on another's input. Most callers need only
// flowOf, which chooses. layout/guide/GuidedFlow.h then adapts a guide's counts
// to LLVM's weights.

#ifndef HOTWEAVE_LAYOUT_COUNTS_INFERENCE_H
#define HOTWEAVE_LAYOUT_COUNTS_INFERENCE_H

#include "layout/counts/FlowGraph.h"

namespace hotweave {

/// The best counts known: the estimates if there are any, guessedFlow if the
/// function isOpaque, and otherwise recordedFlow.
FlowGraph flowOf(const FunctionProfile &Function);

/// Whether records saw the function entered, and nothing of its inside, as for
/// one that `llvm-bolt` could not instrument.
bool isOpaque(const FunctionProfile &Function);

/// The counts of the branch records alone, after repairFlow.
FlowGraph recordedFlow(const FunctionProfile &Function);

/// The entry count, spread by the compiler's branch probabilities. Only
/// implausible edges, and the blocks behind them, get zero.
FlowGraph guessedFlow(const FunctionProfile &Function);

/// Branch records miss edges that need no branch instruction, and a trace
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
/// which a guide must have set. Code that is newly inlined has no old counts in
/// this function, but the guide still knows that it is hot.
void addGuidedCounts(FlowGraph &Flow, const FunctionProfile &Function);

/// Sets the count of every edge, of every node that is not \p IsKnown, and of
/// the entries. What the known counts leave open follows the compiler's odds.
/// They need not balance. No edge may lead to node 0.
void fitEdges(FlowGraph &Flow, const std::vector<bool> &IsKnown);

} // namespace hotweave

#endif
