// Leaves inlining to the ThinLTO link, which will have a guide.
//
// The compile step inlines without counts, so it copies cold callees into hot
// functions and makes those too large to inline in turn. In a compile job that
// has `--probes` or `--guide`, these passes let it inline only tiny functions,
// as clang does before it instruments for PGO.

#ifndef HOTWEAVE_PASSES_IR_DEFERINLINING_H
#define HOTWEAVE_PASSES_IR_DEFERINLINING_H

#include "passes/host/Session.h"

namespace llvm {
class Function;
class PassBuilder;
} // namespace llvm

namespace hotweave {

void deferInlining(llvm::PassBuilder &Builder, const Session &(*Shared)());

/// Whether \p F was compiled that way.
bool hasDeferredInlining(const llvm::Function &F);

} // namespace hotweave

#endif
