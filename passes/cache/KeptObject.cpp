#include "passes/cache/KeptObject.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCContext.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace hotweave {

/// Whether inline assembly read another file. This searches the assembler's own
/// buffers, which hold all inline assembly with its macros expanded.
static bool assemblerReadFiles(MCContext &Context) {
  const SourceMgr *Sources = Context.getInlineSourceManager();
  for (unsigned Id = 1; Sources && Id <= Sources->getNumBuffers(); ++Id) {
    StringRef Text = Sources->getMemoryBuffer(Id)->getBuffer();
    if (Text.contains_insensitive(".incbin") ||
        Text.contains_insensitive(".include"))
      return true;
  }
  return false;
}

/// Memory tagging uses a whole-program analysis of which stack slots are safe,
/// and LLVM's cache key does not cover the result.
static bool usesStackSafety(const Module &M) {
  return any_of(M, [](const Function &F) {
    return F.hasFnAttribute(Attribute::SanitizeMemTag);
  });
}

Error KeptObject::offer(const Module &M) const {
  const TargetOptions &Options = Printer.TM.Options;
  if (assemblerReadFiles(Printer.OutContext) || usesStackSafety(M) ||
      !Options.MCOptions.SplitDwarfFile.empty())
    return Error::success();
  // LTO sets this option to the object's path in lld's cache. The file's name
  // there is LLVM's cache key.
  return Cache.keepObject(M, Options.ObjectFilenameForDebug, Log);
}

} // namespace hotweave
