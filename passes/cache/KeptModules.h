// Saves each ThinLTO module once it is optimised, so that a link with another
// profile only generates its code again.

#ifndef HOTWEAVE_PASSES_CACHE_KEPTMODULES_H
#define HOTWEAVE_PASSES_CACHE_KEPTMODULES_H

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace hotweave {

class LinkCache;

/// If \p Cache gives null, nothing is kept. It is asked late, since `opt` loads
/// plugins before it has read all options.
void keepOptimizedModules(llvm::PassBuilder &Builder,
                          const LinkCache *(*Cache)());

} // namespace hotweave

#endif
