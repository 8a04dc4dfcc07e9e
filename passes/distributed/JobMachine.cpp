#include "passes/distributed/JobMachine.h"
#include "passes/distributed/Brief.h"
#include "passes/host/Session.h"
#include "profile/support/Failure.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/SubtargetFeature.h"
#include <dlfcn.h>

// A clang that has LLVM linked in statically lacks the options for code
// generation. These references are weak, so that it can still load the plugin.
#define HOTWEAVE_REGISTER_FLAGS "_ZN4llvm7codegen20RegisterCodeGenFlagsC1Ev"
asm(".weak " HOTWEAVE_REGISTER_FLAGS "\n"
    ".weak _ZN4llvm7codegen33InitTargetOptionsFromCodeGenFlagsERKNS_6TripleE\n"
    ".weak _ZN4llvm7codegen20getExplicitCodeModelEv\n"
    ".weak _ZN4llvm7codegen21getExplicitRelocModelEv\n"
    ".weak _ZN4llvm7codegen9getCPUStrB5cxx11Ev\n"
    ".weak _ZN4llvm7codegen9getMAttrsB5cxx11Ev");

using namespace llvm;

namespace hotweave {

static void (*RegisterPasses)(PassBuilder &);
/// Each target as it was before it was decorated.
static DenseMap<const Target *, std::unique_ptr<Target>> PlainTargets;
static std::optional<CodeGenOptLevel> LinkerLevel;

/// Whether the module in \p Path was compiled for an executable. Once it has
/// imports, its flags no longer say, since theirs are merged in.
static Expected<bool> isCompiledAsPie(StringRef Path) {
  auto File = MemoryBuffer::getFile(Path);
  if (!File)
    return errorCodeToError(File.getError());
  auto Modules = getBitcodeModuleList(**File);
  if (!Modules)
    return Modules.takeError();
  LLVMContext Context;
  auto Lazy = Modules->front().getLazyModule(
      Context, /*ShouldLazyLoadMetadata=*/true, /*IsImporting=*/true);
  if (!Lazy)
    return Lazy.takeError();
  if (Error Cause = (*Lazy)->materializeMetadata())
    return Cause;
  return (*Lazy)->getPIELevel() != PIELevel::Default;
}

namespace {

/// Makes the module what it would be at this point inside the linker.
struct FollowBriefPass : PassInfoMixin<FollowBriefPass> {
  const Brief *Told;
  bool IsStatic;

  static bool isRequired() { return true; }

  /// Without this, a job reaches other modules' variables through the GOT.
  Error markLocalSymbols(Module &M) const {
    // ThinLTO marks no declaration in code that may be for a shared library.
    bool MayMark = IsStatic;
    if (!IsStatic && M.getPIELevel() != PIELevel::Default)
      if (Error Cause =
              isCompiledAsPie(M.getModuleIdentifier()).moveInto(MayMark))
        return createFileError(M.getModuleIdentifier(), std::move(Cause));
    for (GlobalValue &Each : M.global_values())
      if (MayMark && Each.isDeclaration() &&
          binary_search(Told->LocalSymbols, Each.getGUID()))
        Each.setDSOLocal(true);
    return Error::success();
  }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) const {
    if (Error Cause = markLocalSymbols(M))
      reportError(M.getContext(), toString(std::move(Cause)));
    // A job's paths differ from link to link, and must not reach the cache.
    M.setModuleIdentifier(Told->ModuleName);
    constexpr StringLiteral ImportedFrom = "thinlto_src_module";
    MDNode *Unnamed =
        MDNode::get(M.getContext(), MDString::get(M.getContext(), ""));
    for (Function &F : M)
      if (F.hasMetadata(ImportedFrom))
        F.setMetadata(ImportedFrom, Unnamed);
    return PreservedAnalyses::none();
  }
};

/// Forwards what the IR passes ask of a target machine. The machine passes are
/// made by the inner one, and never see this.
class JobMachine : public TargetMachine {
public:
  explicit JobMachine(std::unique_ptr<TargetMachine> Plain)
      : TargetMachine(Plain->getTarget(),
                      Plain->createDataLayout().getStringRepresentation(),
                      Plain->getTargetTriple(), Plain->getTargetCPU(),
                      Plain->getTargetFeatureString(), Plain->Options),
        Inner(std::move(Plain)) {
    RM = Inner->getRelocationModel();
    CMModel = Inner->getCodeModel();
    OptLevel = Inner->getOptLevel();
  }

  void registerPassBuilderCallbacks(PassBuilder &Builder) override {
    Inner->setLargeDataThreshold(LargeDataThreshold);
    Inner->registerPassBuilderCallbacks(Builder);
    // The session reports a brief that cannot be read.
    if (const Brief *Told = expectedToOptional(jobBrief()).value_or(nullptr))
      Builder.registerPipelineEarlySimplificationEPCallback(
          [Told, IsStatic = RM == Reloc::Static](ModulePassManager &Passes,
                                                 OptimizationLevel,
                                                 ThinOrFullLTOPhase Phase) {
            if (Phase == ThinOrFullLTOPhase::ThinLTOPostLink)
              Passes.addPass(FollowBriefPass{{}, Told, IsStatic});
          });
    RegisterPasses(Builder);
  }

  bool addPassesToEmitFile(PassManagerBase &Passes, raw_pwrite_stream &Out,
                           raw_pwrite_stream *Dwarf, CodeGenFileType Kind,
                           bool DisableVerify,
                           MachineModuleInfoWrapperPass *Info) override {
    // The host has changed these since the machine was made.
    Inner->Options.MCOptions.SplitDwarfFile = Options.MCOptions.SplitDwarfFile;
    Inner->Options.ObjectFilenameForDebug = Options.ObjectFilenameForDebug;
    Inner->setPGOOption(getPGOOption());
    Inner->setLargeDataThreshold(LargeDataThreshold);
    return Inner->addPassesToEmitFile(Passes, Out, Dwarf, Kind, DisableVerify,
                                      Info);
  }

  const TargetSubtargetInfo *
  getSubtargetImpl(const Function &F) const override {
    return Inner->getSubtargetImpl(F);
  }
  TargetTransformInfo getTargetTransformInfo(const Function &F) const override {
    return Inner->getTargetTransformInfo(F);
  }
  void registerEarlyDefaultAliasAnalyses(AAManager &Analyses) override {
    Inner->registerEarlyDefaultAliasAnalyses(Analyses);
  }
  void registerDefaultAliasAnalyses(AAManager &Analyses) override {
    Inner->registerDefaultAliasAnalyses(Analyses);
  }

private:
  std::unique_ptr<TargetMachine> Inner;
};

} // namespace

/// Follows how lld sets up its code generator.
static TargetMachine *makeAsLinkerWould(const Target &Plain, const Triple &For,
                                        const std::string &Abi,
                                        std::optional<CodeModel::Model> Model) {
  TargetOptions Options = codegen::InitTargetOptionsFromCodeGenFlags(Triple());
  Options.EmitAddrsig = Options.FunctionSections = Options.DataSections = true;
  if (Options.MCOptions.ABIName.empty())
    Options.MCOptions.ABIName = Abi;
  SubtargetFeatures Features;
  Features.getDefaultSubtargetFeatures(For);
  for (const std::string &Feature : codegen::getMAttrs())
    Features.AddFeature(Feature);
  if (std::optional<CodeModel::Model> Chosen = codegen::getExplicitCodeModel())
    Model = Chosen;
  return Plain.createTargetMachine(
      For, codegen::getCPUStr(), Features.getString(), Options,
      codegen::getExplicitRelocModel(), Model, *LinkerLevel);
}

static TargetMachine *makeMachine(const Target &Decorated, const Triple &For,
                                  StringRef Cpu, StringRef Features,
                                  const TargetOptions &Options,
                                  std::optional<Reloc::Model> Relocations,
                                  std::optional<CodeModel::Model> Model,
                                  CodeGenOptLevel Level, bool IsJit) {
  const Target &Plain = *PlainTargets.at(&Decorated);
  TargetMachine *Made =
      LinkerLevel
          ? makeAsLinkerWould(Plain, For, Options.MCOptions.ABIName, Model)
          : Plain.createTargetMachine(For, Cpu, Features, Options, Relocations,
                                      Model, Level, IsJit);
  if (!Made || !isSupported(For))
    return Made;
  return new JobMachine(std::unique_ptr<TargetMachine>(Made));
}

void decorateTargetMachines(void (*Register)(PassBuilder &)) {
  if (std::exchange(RegisterPasses, Register))
    return;
  for (const Target &Each : TargetRegistry::targets()) {
    PlainTargets[&Each] = std::make_unique<Target>(Each);
    TargetRegistry::RegisterTargetMachine(const_cast<Target &>(Each),
                                          makeMachine);
  }
}

Error adoptLinkerCodeGeneration(StringRef Level) {
  if (!dlsym(RTLD_DEFAULT, HOTWEAVE_REGISTER_FLAGS))
    return failure("this clang lacks the linker's options for code generation; "
                   "the jobs need one that uses LLVM as a shared library");
  static const codegen::RegisterCodeGenFlags Registered;
  if (!Level.empty())
    LinkerLevel = CodeGenOpt::parseLevel(Level.front());
  return Error::success();
}

} // namespace hotweave
