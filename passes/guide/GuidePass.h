// Gives a guide to LLVM's optimiser, as branch weights and entry counts, so
// that inlining, switches and register allocation follow it.

#ifndef HOTWEAVE_PASSES_GUIDE_GUIDEPASS_H
#define HOTWEAVE_PASSES_GUIDE_GUIDEPASS_H

#include "passes/host/Session.h"
#include "llvm/IR/PassManager.h"

namespace hotweave {

/// Also inserts probes, with or without a guide, so that a recording of the
/// result can be one. Must run at the same point in every build.
class GuidePass : public llvm::PassInfoMixin<GuidePass> {
public:
  explicit GuidePass(const Session &Shared) : Shared(Shared) {}

  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &Analyses);

private:
  const Session &Shared;
};

/// The hash of the guide that \p M was optimised with, or zero.
uint64_t guideHashOf(const llvm::Module &M);

} // namespace hotweave

#endif
