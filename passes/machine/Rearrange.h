// Moves a machine function's blocks.

#ifndef HOTWEAVE_PASSES_MACHINE_REARRANGE_H
#define HOTWEAVE_PASSES_MACHINE_REARRANGE_H

#include "layout/planning/Planner.h"

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace hotweave {

/// Applies \p Layout, in which node N is the Nth block in the present order.
/// \p Favoured is the result of favouredTargets().
void rearrange(llvm::MachineFunction &MF, Plan Layout,
               llvm::ArrayRef<uint32_t> Favoured);

} // namespace hotweave

#endif
