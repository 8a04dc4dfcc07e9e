// Judges from its text whether inline assembly lets its block move.

#ifndef HOTWEAVE_PASSES_MACHINE_INLINEASSEMBLY_H
#define HOTWEAVE_PASSES_MACHINE_INLINEASSEMBLY_H

namespace llvm {
class MachineFunction;
class MachineInstr;
} // namespace llvm

namespace hotweave {

/// Whether a statement may use a label or the assembler's state from another,
/// or holds a branch too short to follow a block that moves.
bool assemblyDependsOnOrder(const llvm::MachineFunction &MF);

/// Whether \p Instruction is assembly that may define or jump to a label.
bool isAssemblyWithLabels(const llvm::MachineInstr &Instruction);

} // namespace hotweave

#endif
