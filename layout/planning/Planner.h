// Turns a function's counts into an order, a split and alignments.

#ifndef HOTWEAVE_LAYOUT_PLANNING_PLANNER_H
#define HOTWEAVE_LAYOUT_PLANNING_PLANNER_H

#include "layout/counts/Inference.h"
#include "layout/search/ExtTsp.h"

namespace hotweave {

struct Plan {
  /// What the search found, before the split.
  std::vector<Chain> Chains;
  /// Every node once, the entry first.
  std::vector<uint32_t> Order;
  /// Order's nodes from here on go to the cold part.
  size_t HotCount = 0;
  /// For each node, whether it starts a hot loop that is worth padding for.
  std::vector<bool> Aligned;
};

struct PlanSettings {
  bool Split = true;
  /// For each node, whether it must stay in the entry's part. May be empty.
  std::vector<bool> Pinned;
};

Plan planLayout(const FlowGraph &Flow, const PlanSettings &Settings = {});

/// A seeded random order, split and alignment under the same constraints.
Plan planAtRandom(const FlowGraph &Flow, const PlanSettings &Settings,
                  uint64_t Seed);

/// The compiler's order, unsplit.
Plan planUnchanged(const FlowGraph &Flow);

/// How often a branch is taken under \p Flow's counts.
double takenBranches(const FlowGraph &Flow, const Plan &Layout);

/// The bytes of the part that holds the entry.
uint64_t hotBytes(const FlowGraph &Flow, const Plan &Layout);

/// Prints the chains, their densities and the score before and after.
void printPlan(const FunctionProfile &Function, const FlowGraph &Flow,
               const Plan &Layout, llvm::raw_ostream &Out);

} // namespace hotweave

#endif
