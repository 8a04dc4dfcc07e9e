// A plugin cannot remove passes from the host's pipeline. So on a cache hit,
// the first pass here empties the module, which leaves the optimiser nothing to
// do, and the last pass fills it with the saved result.

#include "passes/cache/KeptModules.h"
#include "passes/cache/LinkCache.h"
#include "passes/host/Session.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace hotweave {

/// The bitcode includes the order of each value's uses, since that order
/// affects what later passes do.
static SmallString<0> bitcodeOf(const Module &M) {
  SmallString<0> Bytes;
  BitcodeWriter Writer(Bytes);
  Writer.writeModule(M, /*ShouldPreserveUseListOrder=*/true);
  Writer.writeStrtab();
  return Bytes;
}

static void removeContents(Module &M) {
  M.dropAllReferences();
  for (GlobalValue *Each : to_vector(make_pointer_range(M.global_values()))) {
    Each->removeDeadConstantUsers();
    Each->eraseFromParent();
  }
  for (NamedMDNode &List : make_early_inc_range(M.named_metadata()))
    List.eraseFromParent();
  M.getComdatSymbolTable().clear();
}

/// This is done by hand because Module's move assignment leaves dangling
/// pointers to named metadata, and LLVM's IR linker changes the order of
/// functions and of uses.
static void moveContents(Module &From, Module &To) {
  for (GlobalObject &Each : From.global_objects())
    if (const Comdat *Old = Each.getComdat()) {
      Comdat *New = To.getOrInsertComdat(Old->getName());
      New->setSelectionKind(Old->getSelectionKind());
      Each.setComdat(New);
    }
  for (GlobalValue *Each :
       to_vector(make_pointer_range(From.global_values()))) {
    Each->removeFromParent();
    if (auto *Variable = dyn_cast<GlobalVariable>(Each))
      To.insertGlobalVariable(Variable);
    else if (auto *Alias = dyn_cast<GlobalAlias>(Each))
      To.insertAlias(Alias);
    else if (auto *Resolved = dyn_cast<GlobalIFunc>(Each))
      To.insertIFunc(Resolved);
    else
      To.getFunctionList().push_back(cast<Function>(Each));
  }
  for (NamedMDNode &List : From.named_metadata())
    for (MDNode *Node : List.operands())
      To.getOrInsertNamedMetadata(List.getName())->addOperand(Node);
  To.setModuleInlineAsm(From.getModuleInlineAsm());
}

namespace {

/// The cache entry of one module. Its file holds the hash of the module before
/// optimisation, followed by the optimised bitcode.
class KeptModule {
public:
  explicit KeptModule(const LinkCache *(*Cache)()) : Cache(Cache) {}

  bool appliesTo(ThinOrFullLTOPhase Phase) const {
    return Phase == ThinOrFullLTOPhase::ThinLTOPostLink && Cache();
  }
  bool isKnown() const { return File.has_value(); }

  void lookUp(Module &M) {
    Input = contentHash(bitcodeOf(M));
    File = Cache()->findModule(M);
    if (File && !File->Contents.consume_front(Input))
      File.reset();
  }

  Error save(const Module &M) const {
    return Cache()->keepModule(M, (Input + bitcodeOf(M)).str());
  }

  Error restore(Module &M) {
    CacheFile Used = *std::exchange(File, std::nullopt);
    // Otherwise the reader would reuse debug types from the discarded module.
    M.getContext().disableDebugTypeODRUniquing();
    auto Saved = parseBitcodeFile({Used.Contents, M.getModuleIdentifier()},
                                  M.getContext());
    if (!Saved)
      return createFileError(Used.Buffer->getBufferIdentifier(),
                             Saved.takeError());
    removeContents(M);
    moveContents(**Saved, M);
    return Error::success();
  }

private:
  const LinkCache *(*Cache)();
  std::string Input;
  std::optional<CacheFile> File;
};

struct LookUpPass : PassInfoMixin<LookUpPass> {
  std::shared_ptr<KeptModule> Kept;

  static bool isRequired() { return true; }
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) const {
    Kept->lookUp(M);
    if (!Kept->isKnown())
      return PreservedAnalyses::all();
    Analyses.clear();
    removeContents(M);
    return PreservedAnalyses::none();
  }
};

struct SaveOrRestorePass : PassInfoMixin<SaveOrRestorePass> {
  std::shared_ptr<KeptModule> Kept;

  static bool isRequired() { return true; }
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) const {
    // Cached analyses refer to functions that restore() deletes.
    Analyses.clear();
    if (Error Cause = Kept->isKnown() ? Kept->restore(M) : Kept->save(M))
      reportError(M.getContext(), toString(std::move(Cause)));
    return PreservedAnalyses::none();
  }
};

} // namespace

void keepOptimizedModules(PassBuilder &Builder, const LinkCache *(*Cache)()) {
  auto Kept = std::make_shared<KeptModule>(Cache);
  Builder.registerPipelineEarlySimplificationEPCallback(
      [Kept](ModulePassManager &Passes, OptimizationLevel,
             ThinOrFullLTOPhase Phase) {
        if (Kept->appliesTo(Phase))
          Passes.addPass(LookUpPass{{}, Kept});
      });
  Builder.registerOptimizerLastEPCallback([Kept](ModulePassManager &Passes,
                                                 OptimizationLevel,
                                                 ThinOrFullLTOPhase Phase) {
    if (Kept->appliesTo(Phase))
      Passes.addPass(SaveOrRestorePass{{}, Kept});
  });
}

} // namespace hotweave
