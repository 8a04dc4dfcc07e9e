// Inlines the calls that a guide shows to be worth their code.
//
// LLVM's inliner works from the callees up. Each function first takes in its
// own hot callees, and is then copied with all of them into each of its
// callers, however seldom that caller reaches them. This one works from the
// callers down, as LLVM's loader of sample profiles does. Every copy of a call
// is judged by its own count, and a callee may be copied only in part
// (FastPath.h). LLVM's inliner follows, and keeps to small callees
// (InlineGuard.h).

#ifndef HOTWEAVE_PASSES_GUIDE_HOTINLINER_H
#define HOTWEAVE_PASSES_GUIDE_HOTINLINER_H

#include "passes/host/Session.h"
#include "llvm/IR/PassManager.h"

namespace hotweave {

/// Follows GuidePass, and leaves alone a module to which that gave no counts.
class HotInlinerPass : public llvm::PassInfoMixin<HotInlinerPass> {
public:
  explicit HotInlinerPass(const Session &Shared) : Shared(Shared) {}

  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &Analyses);

private:
  const Session &Shared;
};

} // namespace hotweave

#endif
