// Saves each ThinLTO module once it is optimised, so that a link with another
// profile can skip the optimiser and only generate code.

#ifndef HOTWEAVE_PASSES_CACHE_KEPTMODULES_H
#define HOTWEAVE_PASSES_CACHE_KEPTMODULES_H

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace hotweave {

class LinkCache;

/// Nothing is kept if \p Cache returns null. It is a function, to be called
/// when the pipeline is built, because `opt` loads plugins before it has read
/// all options.
void keepOptimizedModules(llvm::PassBuilder &Builder,
                          const LinkCache *(*Cache)());

} // namespace hotweave

#endif
