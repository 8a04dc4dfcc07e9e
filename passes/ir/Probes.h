// Marks each block before the optimiser runs, and finds the marks afterwards.
//
// A mark is one of LLVM's pseudo-probes: it becomes no instruction, and is
// copied and inlined with its block.

#ifndef HOTWEAVE_PASSES_IR_PROBES_H
#define HOTWEAVE_PASSES_IR_PROBES_H

#include "profile/Profile.h"

namespace llvm {
class Function;
class MachineFunction;
} // namespace llvm

namespace hotweave {

/// The Probe::Function of \p F as it is now.
uint64_t probeKeyOf(const llvm::Function &F);

/// Numbers the blocks in their order, from 0.
void insertProbes(llvm::Function &F);

/// Moves the probes of \p MF to \p Described, which has its blocks in order.
void takeProbes(llvm::MachineFunction &MF, FunctionProfile &Described);

} // namespace hotweave

#endif
