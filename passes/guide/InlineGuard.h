// Keeps a guide's inlining from changing what a program does.
//
// LLVM's inliner still decides by the guide's counts. This advisor stands in
// front of it and overrules it in three cases:
//
//   the callee may be replaced at load time (Preemption.h), or
//   its code minds being copied (CopyHazards.h)    decide as without a guide
//   its frame is too large (StackBudget.h)         do not inline
//
// A call is "usual" if a build without a guide would inline it too. That is
// judged before the counts are applied, and again when the inliner asks.

#ifndef HOTWEAVE_PASSES_GUIDE_INLINEGUARD_H
#define HOTWEAVE_PASSES_GUIDE_INLINEGUARD_H

#include "passes/guide/Preemption.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Passes/OptimizationLevel.h"

namespace hotweave {

/// Puts \p M under the guard. Must run before it gets a guide's counts.
void guardInlining(llvm::Module &M, llvm::ModuleAnalysisManager &Analyses,
                   llvm::OptimizationLevel Level, const Preemption &Exports);

/// Makes the inliner ask the guard. Other modules are inlined as LLVM would.
void registerInlineGuard(llvm::ModuleAnalysisManager &Analyses);

} // namespace hotweave

#endif
