// The counts that LLVM has carried from the IR down to machine code.

#ifndef HOTWEAVE_PASSES_CARRIEDFLOW_H
#define HOTWEAVE_PASSES_CARRIEDFLOW_H

#include "layout/FlowGraph.h"

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace hotweave {

/// \p Described has the blocks of \p MF, which must have an entry count.
FlowGraph carriedFlow(llvm::MachineFunction &MF,
                      const FunctionProfile &Described);

} // namespace hotweave

#endif
