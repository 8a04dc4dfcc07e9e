// Turns a hot loop around a `switch` into threaded code.
//
// In an interpreter or a scanner, every case jumps back to a few instructions
// that fetch the next operation and jump through a table. Here each hot case
// gets its own copy of those. That saves a jump, and lets the processor predict
// the next operation from the present one. LLVM's tail duplication copies only
// one block, so the table's range check stops it.

#ifndef HOTWEAVE_PASSES_GUIDE_DISPATCH_H
#define HOTWEAVE_PASSES_GUIDE_DISPATCH_H

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace hotweave {

/// \p MF must have a guide's counts, its registers must have been allocated,
/// and its blocks must be free to move. Returns whether anything was copied.
bool threadDispatches(llvm::MachineFunction &MF);

} // namespace hotweave

#endif
