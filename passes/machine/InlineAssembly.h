// Judges from its text whether inline assembly lets its block move.

#ifndef HOTWEAVE_PASSES_MACHINE_INLINEASSEMBLY_H
#define HOTWEAVE_PASSES_MACHINE_INLINEASSEMBLY_H

namespace llvm {
class MachineFunction;
class MachineInstr;
} // namespace llvm

namespace hotweave {

/// Whether any `asm` statement may depend on a label or on assembler state from
/// another statement, or has a branch whose range is too short for its target
/// to move.
bool assemblyDependsOnOrder(const llvm::MachineFunction &MF);

/// Whether \p Instruction is assembly that may define or jump to a label.
bool isAssemblyWithLabels(const llvm::MachineInstr &Instruction);

} // namespace hotweave

#endif
