// Keeps a guide's inlining from changing what a program does.
//
// Both inliners, HotInliner.h and then LLVM's, ask here before each call. A
// call is "usual" if a build without a guide would inline it too. That is
// judged before the counts are applied, and again when LLVM's inliner asks. Any
// other call is refused if:
//
//   the callee may be replaced at load time    Preemption.h
//   its code minds being copied                CopyHazards.h
//   its frame is too large                     StackBudget.h
//
// LLVM's inliner is also kept to the callees that are small enough to be
// inlined with no profile. The counts only make it leave more of them out.

#ifndef HOTWEAVE_PASSES_GUIDE_INLINEGUARD_H
#define HOTWEAVE_PASSES_GUIDE_INLINEGUARD_H

#include "passes/guide/Preemption.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Passes/OptimizationLevel.h"

namespace hotweave {

/// Puts \p M under the guard. Must run before it gets a guide's counts.
void guardInlining(llvm::Module &M, llvm::ModuleAnalysisManager &Analyses,
                   llvm::OptimizationLevel Level, const Preemption &Exports);

/// LLVM's verdict on \p Call with no profile. It uses block frequencies only if
/// \p HasGuessedOdds, since later on they come from the guide.
llvm::InlineCost inlineCostOf(llvm::CallBase &Call,
                              const llvm::InlineParams &Params,
                              llvm::FunctionAnalysisManager &Analyses,
                              bool HasGuessedOdds = false);

/// Whether \p Call was found usual in \p Caller, of which it may be in a copy.
bool isUsualIn(const llvm::Function &Caller, const llvm::CallBase &Call);
/// Makes \p Call usual in the function where it now is.
void markUsual(llvm::CallBase &Call);

/// Whether \p Body, which is all or part of the callee, may be inlined at
/// \p Call. If so, its stack is charged, and if not, a remark says why.
bool admitHotInlining(llvm::CallBase &Call, const llvm::Function &Body,
                      llvm::OptimizationRemarkEmitter &Remarks);

/// Makes LLVM's inliner ask the guard. Other modules are inlined as LLVM would.
void registerInlineGuard(llvm::ModuleAnalysisManager &Analyses);

} // namespace hotweave

#endif
