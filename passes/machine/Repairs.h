// Mends what LLVM's other passes get wrong once blocks have moved.

#ifndef HOTWEAVE_PASSES_MACHINE_REPAIRS_H
#define HOTWEAVE_PASSES_MACHINE_REPAIRS_H

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace hotweave {

/// \p MF must have its final order, sections and branches.
void repairAfterMoving(llvm::MachineFunction &MF);

} // namespace hotweave

#endif
