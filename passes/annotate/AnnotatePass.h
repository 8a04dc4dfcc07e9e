// The passes that `opt` runs by name. They add only metadata, so the code and
// its block IDs stay as they were in the recorded build.

#ifndef HOTWEAVE_PASSES_ANNOTATE_ANNOTATEPASS_H
#define HOTWEAVE_PASSES_ANNOTATE_ANNOTATEPASS_H

#include "passes/host/Session.h"
#include "llvm/IR/PassManager.h"

namespace hotweave {

/// `hotweave`: gives functions a section prefix and their block profile, and
/// the module its call-graph profile.
class AnnotatePass : public llvm::PassInfoMixin<AnnotatePass> {
public:
  explicit AnnotatePass(const Session &Shared) : Shared(Shared) {}
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
  static bool isRequired() { return true; }

private:
  const Session &Shared;
};

/// `print<hotweave>`: prints each profiled function's plan to stderr.
class PrintPlansPass : public llvm::PassInfoMixin<PrintPlansPass> {
public:
  explicit PrintPlansPass(const Session &Shared) : Shared(Shared) {}
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
  static bool isRequired() { return true; }

private:
  const Session &Shared;
};

} // namespace hotweave

#endif
