// A plugin cannot shorten the host's pipeline. So where a module is known, the
// passes get an empty one, and the saved one takes its place at the end.

#include "passes/ir/KeptModules.h"
#include "passes/host/Session.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace hotweave {

static std::string hashOf(StringRef Bytes) {
  XXH128_hash_t Hash = xxh3_128bits(arrayRefFromStringRef(Bytes));
  return utohexstr(Hash.high64, true, 16) + utohexstr(Hash.low64, true, 16);
}

/// The order of a value's uses is included, since it sways later passes.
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

/// LLVM's own move assignment leaves dangling pointers to named metadata, and
/// its linker keeps the order of neither functions nor uses.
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

/// One module's file: the hash of the module before optimisation, the hash of
/// the rest, and the bitcode. A new version replaces the old.
class KeptModule {
public:
  explicit KeptModule(StringRef (*Prefix)()) : Prefix(Prefix) {}

  bool appliesTo(ThinOrFullLTOPhase Phase) const {
    return Phase == ThinOrFullLTOPhase::ThinLTOPostLink && !Prefix().empty();
  }
  bool isKnown() const { return File != nullptr; }

  void lookUp(Module &M) {
    Path = Prefix().str() + hashOf(M.getModuleIdentifier());
    Input = hashOf(bitcodeOf(M));
    auto Found = MemoryBuffer::getFile(Path);
    if (!Found)
      return;
    Bitcode = (*Found)->getBuffer().substr(2 * Input.size());
    if ((*Found)->getBuffer().starts_with(Input + hashOf(Bitcode)))
      File = std::move(*Found);
  }

  Error save(const Module &M) const {
    SmallString<0> Bytes = bitcodeOf(M);
    return writeToOutput(Path, [&](raw_ostream &Out) {
      Out << Input << hashOf(Bytes) << Bytes;
      return Error::success();
    });
  }

  Error restore(Module &M) {
    std::unique_ptr<MemoryBuffer> Used = std::move(File);
    // Else debug types would be taken from the module that is thrown away.
    M.getContext().disableDebugTypeODRUniquing();
    auto Saved =
        parseBitcodeFile({Bitcode, M.getModuleIdentifier()}, M.getContext());
    if (!Saved)
      return createFileError(Path, Saved.takeError());
    removeContents(M);
    moveContents(**Saved, M);
    return Error::success();
  }

private:
  StringRef (*Prefix)();
  std::string Path, Input;
  std::unique_ptr<MemoryBuffer> File;
  StringRef Bitcode;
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
    // They refer to functions that may be about to go.
    Analyses.clear();
    if (Error Cause = Kept->isKnown() ? Kept->restore(M) : Kept->save(M))
      reportError(M.getContext(), toString(std::move(Cause)));
    return PreservedAnalyses::none();
  }
};

} // namespace

void keepOptimizedModules(PassBuilder &Builder, StringRef (*Prefix)()) {
  auto Kept = std::make_shared<KeptModule>(Prefix);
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
