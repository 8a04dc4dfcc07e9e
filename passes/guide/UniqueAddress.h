// Gives each function that a call may be promoted to an address of its own.
//
// Identical code folding (ICF) merges functions whose machine code is equal,
// though their sources may promise different things: one returns a reference,
// and the other a pointer that may be null. A promoted call takes an equal
// address as proof of which function it has, and the optimiser then relies on
// that function's promises. So its twins must not be folded with it.

#ifndef HOTWEAVE_PASSES_GUIDE_UNIQUEADDRESS_H
#define HOTWEAVE_PASSES_GUIDE_UNIQUEADDRESS_H

#include "layout/guide/GuideCounts.h"
#include "llvm/CodeGen/AsmPrinterHandler.h"
#include <memory>

namespace llvm {
class Module;
} // namespace llvm

namespace hotweave {

/// Marks each function of \p M that \p Guide saw called through a pointer.
void keepTargetsUnique(llvm::Module &M, const GuideCounts &Guide);

/// `--icf=all` folds even functions whose addresses are compared. This handler
/// gives each marked function a relocation that does nothing but differ from
/// every other function's.
std::unique_ptr<llvm::AsmPrinterHandler>
makeUniqueAddressWriter(llvm::AsmPrinter &Printer);

} // namespace hotweave

#endif
