// Keeps ThinLTO from inlining a shared library's exports into its other files.
//
// Without LTO such a call goes through the PLT, and a program or LD_PRELOAD can
// replace the callee. `hotweave build` adds LTO to a build that did not ask for
// it, and so it must keep that working.

#ifndef HOTWEAVE_PASSES_GUIDE_PREEMPTIBLEIMPORTS_H
#define HOTWEAVE_PASSES_GUIDE_PREEMPTIBLEIMPORTS_H

#include "passes/guide/Preemption.h"
#include "llvm/IR/PassManager.h"

namespace hotweave {

/// Turns each imported function that may be replaced back into a declaration.
struct DropPreemptibleImportsPass
    : llvm::PassInfoMixin<DropPreemptibleImportsPass> {
  explicit DropPreemptibleImportsPass(const Preemption &Exports)
      : Exports(Exports) {}
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);

  const Preemption &Exports;
};

} // namespace hotweave

#endif
