// Saves each ThinLTO module once it is optimised, so that a link with another
// profile only generates its code again.

#ifndef HOTWEAVE_PASSES_IR_KEPTMODULES_H
#define HOTWEAVE_PASSES_IR_KEPTMODULES_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace hotweave {

/// \p Prefix starts each file's path; if it is empty, nothing is kept. A module
/// is known by its contents alone, so other optimiser options need another
/// prefix. It is asked for late, since `opt` loads plugins before it has read
/// all options.
void keepOptimizedModules(llvm::PassBuilder &Builder,
                          llvm::StringRef (*Prefix)());

} // namespace hotweave

#endif
