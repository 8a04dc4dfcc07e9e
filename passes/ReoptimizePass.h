// Gives a profile to LLVM's optimiser, as branch weights and entry counts, so
// that inlining, switches and register allocation follow it too.

#ifndef HOTWEAVE_PASSES_REOPTIMIZEPASS_H
#define HOTWEAVE_PASSES_REOPTIMIZEPASS_H

#include "passes/Session.h"
#include "llvm/IR/PassManager.h"

namespace hotweave {

/// Also inserts probes, with or without a profile, so that the next recording
/// can be used in the same way. Must run at the same point in every build.
class ReoptimizePass : public llvm::PassInfoMixin<ReoptimizePass> {
public:
  explicit ReoptimizePass(const Session &Shared) : Shared(Shared) {}

  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &Analyses);

private:
  const Session &Shared;
};

/// Whether \p F's branch weights and entry count are from this pass.
bool isReoptimized(const llvm::Function &F);

} // namespace hotweave

#endif
