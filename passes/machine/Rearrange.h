// Moves a machine function's blocks.

#ifndef HOTWEAVE_PASSES_MACHINE_REARRANGE_H
#define HOTWEAVE_PASSES_MACHINE_REARRANGE_H

#include "layout/planning/Planner.h"

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace hotweave {

/// Applies \p Layout, whose nodes, like \p Flow's, are the blocks in their
/// present order.
void rearrange(llvm::MachineFunction &MF, const FlowGraph &Flow, Plan Layout);

} // namespace hotweave

#endif
