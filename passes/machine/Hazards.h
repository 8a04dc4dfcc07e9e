// Finds the functions whose blocks cannot safely be reordered, and the blocks
// that cannot be split off into the cold part.

#ifndef HOTWEAVE_PASSES_MACHINE_HAZARDS_H
#define HOTWEAVE_PASSES_MACHINE_HAZARDS_H

#include "layout/planning/Planner.h"
#include "profile/binding/Note.h"

namespace llvm {
class MachineBasicBlock;
class MachineFunction;
} // namespace llvm

namespace hotweave {

/// The reason why the blocks of \p MF cannot be reordered, if there is one.
std::optional<Outcome> obstacleToLayout(const llvm::MachineFunction &MF);

/// Whether \p MF may be split, and which blocks must stay with the entry.
PlanSettings splitLimits(llvm::MachineFunction &MF);

/// Whether LLVM's CFIFixup pass adapts the unwind rules to the block order, as
/// on AArch64. That pass needs the prologue to lie before every block that is
/// reachable from it.
bool usesCfiFixup(const llvm::MachineFunction &MF);

/// The block with the prologue's unwind rules. Null if there is none, or if the
/// function does not use CFIFixup.
const llvm::MachineBasicBlock *orderedPrologue(const llvm::MachineFunction &MF);

} // namespace hotweave

#endif
