// Registers the passes with whichever LLVM tool loads the plugin.

#include "passes/annotate/AnnotatePass.h"
#include "passes/cache/KeptModules.h"
#include "passes/distributed/Brief.h"
#include "passes/distributed/JobMachine.h"
#include "passes/guide/GuidePass.h"
#include "passes/guide/HotInliner.h"
#include "passes/guide/InlineGuard.h"
#include "passes/guide/PreemptibleImports.h"
#include "passes/guide/Probes.h"
#include "passes/guide/SearchLoops.h"
#include "passes/machine/LayoutPass.h"
#include "plugin/Options.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"

using namespace llvm;
using namespace hotweave;

static RegisterTargetPassConfigCallback MachinePass(
    [](TargetMachine &Machine, PassManagerBase &, TargetPassConfig *Config) {
      addLayoutPass(Machine, *Config, session(), linkCache());
    });

static bool addNamedPass(StringRef Name, ModulePassManager &Passes,
                         ArrayRef<PassBuilder::PipelineElement>) {
  if (Name == "hotweave")
    Passes.addPass(AnnotatePass(session()));
  else if (Name == "print<hotweave>")
    Passes.addPass(PrintPlansPass(session()));
  else
    return false;
  return true;
}

static void addGuidePass(ModulePassManager &Passes, OptimizationLevel Level) {
  if (session().Settings.KeepsPreemption)
    Passes.addPass(DropPreemptibleImportsPass(preemption()));
  if (session().Settings.Probes)
    Passes.addPass(GuidePass(session(), preemption(), Level));
}

static void addHotInliner(ModulePassManager &Passes, OptimizationLevel Level) {
  if (session().hasGuide() && Level != OptimizationLevel::O0)
    Passes.addPass(HotInlinerPass(session()));
}

static void addLatePasses(ModulePassManager &Passes, OptimizationLevel) {
  if (!session().Settings.Probes)
    return;
  Passes.addPass(SearchLoopsPass());
  Passes.addPass(PairCallsPass());
}

/// Adds the passes only where machine code follows. A compilation that writes
/// bitcode leaves them to its link.
template <void (*Add)(ModulePassManager &, OptimizationLevel)>
static void beforeCodeIsMade(ModulePassManager &Passes, OptimizationLevel Level,
                             ThinOrFullLTOPhase Phase) {
  if (Phase == ThinOrFullLTOPhase::ThinLTOPostLink ||
      Phase == ThinOrFullLTOPhase::None)
    Add(Passes, Level);
}

static void registerCallbacks(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback(addNamedPass);
  Builder.registerAnalysisRegistrationCallback(
      [](ModuleAnalysisManager &Analyses) {
        if (session().hasGuide())
          registerInlineGuard(Analyses);
      });
  // Both of these extension points come before the last inliner.
  Builder.registerFullLinkTimeOptimizationEarlyEPCallback(addGuidePass);
  Builder.registerPipelineEarlySimplificationEPCallback(
      beforeCodeIsMade<addGuidePass>);
  Builder.registerFullLinkTimeOptimizationLastEPCallback(addLatePasses);
  Builder.registerOptimizerLastEPCallback(beforeCodeIsMade<addLatePasses>);
  // A module's key in the cache must cover its counts, and a module that is
  // found there need not be inlined again.
  keepOptimizedModules(Builder, linkCache);
  Builder.registerFullLinkTimeOptimizationEarlyEPCallback(addHotInliner);
  Builder.registerPipelineEarlySimplificationEPCallback(
      beforeCodeIsMade<addHotInliner>);
}

/// In a ThinLTO job, the passes come by way of the target machine instead.
static void registerNothing(PassBuilder &) {}

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  bool IsJob = !jobIndexPath().empty();
  if (IsJob)
    decorateTargetMachines(registerCallbacks);
  return {LLVM_PLUGIN_API_VERSION, "Hotweave", HOTWEAVE_VERSION,
          IsJob ? registerNothing : registerCallbacks};
}
