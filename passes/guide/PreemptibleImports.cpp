#include "passes/guide/PreemptibleImports.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace hotweave {

PreservedAnalyses DropPreemptibleImportsPass::run(Module &M,
                                                  ModuleAnalysisManager &) {
  bool Changed = false;
  for (Function &F : M) {
    if (!F.hasAvailableExternallyLinkage() || !isImported(F) ||
        !Exports.mayReplace(F))
      continue;
    F.deleteBody();
    // What was inferred from the body, such as purity, may not hold for the
    // replacement. Each call has the attributes that the source declared.
    F.setAttributes({});
    Changed = true;
  }
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

} // namespace hotweave
