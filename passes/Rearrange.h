// Moves a machine function's blocks, and knows when that is not safe.

#ifndef HOTWEAVE_PASSES_REARRANGE_H
#define HOTWEAVE_PASSES_REARRANGE_H

#include "layout/Planner.h"
#include "profile/binding/Note.h"

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace hotweave {

/// Why the blocks of \p MF must stay as they are, if they must.
std::optional<Outcome> obstacleToLayout(const llvm::MachineFunction &MF);

/// Whether \p MF may be split, and which blocks must stay with the entry.
PlanSettings splitLimits(const llvm::MachineFunction &MF);

/// Applies \p Layout, whose nodes, like \p Flow's, are the blocks in their
/// present order.
void rearrange(llvm::MachineFunction &MF, const FlowGraph &Flow, Plan Layout);

} // namespace hotweave

#endif
