// Moves a machine function's blocks.

#ifndef HOTWEAVE_PASSES_MACHINE_REARRANGE_H
#define HOTWEAVE_PASSES_MACHINE_REARRANGE_H

#include "layout/planning/Planner.h"

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace hotweave {

/// Applies \p Layout, whose nodes are the blocks in their present order. \p
/// Favoured is what favouredTargets() gives.
void rearrange(llvm::MachineFunction &MF, Plan Layout,
               llvm::ArrayRef<uint32_t> Favoured);

} // namespace hotweave

#endif
