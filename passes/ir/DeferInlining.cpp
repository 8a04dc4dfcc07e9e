#include "passes/ir/DeferInlining.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace hotweave {

/// LLVM's inliner takes this attribute of a callee in place of its threshold.
static constexpr StringLiteral ThresholdAttribute = "function-inline-threshold";
static constexpr StringLiteral TinyThreshold = "75";
static constexpr StringLiteral DeferredAttribute = "hotweave-deferred";

bool hasDeferredInlining(const Function &F) {
  return F.hasFnAttribute(DeferredAttribute);
}

namespace {

struct LowerThresholdPass : PassInfoMixin<LowerThresholdPass> {
  const Session &Shared;

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) const {
    // A guide fits only code that is compiled as its recorded build was.
    const Guide *Advice = Shared.guide(M.getContext());
    if (!isSupported(M.getTargetTriple()) ||
        (Advice && !Advice->hasDeferredInlining()))
      return PreservedAnalyses::all();
    for (Function &F : M)
      if (!F.isDeclaration() && !F.hasOptSize()) {
        F.addFnAttr(ThresholdAttribute, TinyThreshold);
        F.addFnAttr(DeferredAttribute);
      }
    return PreservedAnalyses::none();
  }
};

struct RestoreThresholdPass : PassInfoMixin<RestoreThresholdPass> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    for (Function &F : make_filter_range(M, hasDeferredInlining))
      F.removeFnAttr(ThresholdAttribute);
    return PreservedAnalyses::all();
  }
};

} // namespace

void deferInlining(PassBuilder &Builder, const Session &(*Shared)()) {
  auto Applies = [Shared](ThinOrFullLTOPhase Phase) {
    return Phase == ThinOrFullLTOPhase::ThinLTOPreLink &&
           Shared().Settings.Probes;
  };
  Builder.registerPipelineEarlySimplificationEPCallback(
      [=](ModulePassManager &Passes, OptimizationLevel,
          ThinOrFullLTOPhase Phase) {
        if (Applies(Phase))
          Passes.addPass(LowerThresholdPass{{}, Shared()});
      });
  Builder.registerOptimizerLastEPCallback([=](ModulePassManager &Passes,
                                              OptimizationLevel,
                                              ThinOrFullLTOPhase Phase) {
    if (Applies(Phase))
      Passes.addPass(RestoreThresholdPass());
  });
}

} // namespace hotweave
