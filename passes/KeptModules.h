// Saves each ThinLTO module once it is optimised, so that a link with another
// profile only generates its code again.

#ifndef HOTWEAVE_PASSES_KEPTMODULES_H
#define HOTWEAVE_PASSES_KEPTMODULES_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace hotweave {

/// A module is known by its contents alone, so the caller must empty \p Folder
/// when the optimiser or its options change. An empty name keeps nothing. It is
/// asked for late, since `opt` loads plugins before it has read all options.
void keepOptimizedModules(llvm::PassBuilder &Builder,
                          llvm::StringRef (*Folder)());

} // namespace hotweave

#endif
