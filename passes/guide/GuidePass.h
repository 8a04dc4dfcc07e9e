// Gives a guide to LLVM's optimiser, as branch weights and entry counts, so
// that inlining, switches and register allocation follow it.

#ifndef HOTWEAVE_PASSES_GUIDE_GUIDEPASS_H
#define HOTWEAVE_PASSES_GUIDE_GUIDEPASS_H

#include "passes/guide/Preemption.h"
#include "passes/host/Session.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Passes/OptimizationLevel.h"

namespace hotweave {

/// Also inserts probes, with or without a guide, so that a recording of the
/// result can be one. Must run at the same point in every build.
class GuidePass : public llvm::PassInfoMixin<GuidePass> {
public:
  GuidePass(const Session &Shared, const Preemption &Exports,
            llvm::OptimizationLevel Level)
      : Shared(Shared), Exports(Exports), Level(Level) {}

  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &Analyses);

private:
  const Session &Shared;
  const Preemption &Exports;
  llvm::OptimizationLevel Level;
};

/// The hash of the guide that \p M was optimised with, or zero.
uint64_t guideHashOf(const llvm::Module &M);

/// What the notes of \p M say of its guide: guideHashOf, or GuideDeclined.
uint64_t guideNoteOf(const llvm::Module &M);

} // namespace hotweave

#endif
