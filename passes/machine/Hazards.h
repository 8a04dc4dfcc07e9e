// Knows when a machine function's blocks cannot be moved, or moved apart.

#ifndef HOTWEAVE_PASSES_MACHINE_HAZARDS_H
#define HOTWEAVE_PASSES_MACHINE_HAZARDS_H

#include "layout/planning/Planner.h"
#include "profile/binding/Note.h"

namespace llvm {
class MachineBasicBlock;
class MachineFunction;
} // namespace llvm

namespace hotweave {

/// Why the blocks of \p MF must stay as they are, if they must.
std::optional<Outcome> obstacleToLayout(const llvm::MachineFunction &MF);

/// Whether \p MF may be split, and which blocks must stay with the entry.
PlanSettings splitLimits(llvm::MachineFunction &MF);

/// Whether unwind tables follow the layout by the CFI fix-up pass, as on
/// AArch64. It expects the prologue before all the blocks that it leads to.
bool usesCfiFixup(const llvm::MachineFunction &MF);

/// The block that describes the frame, if that pass is used.
const llvm::MachineBasicBlock *orderedPrologue(const llvm::MachineFunction &MF);

} // namespace hotweave

#endif
