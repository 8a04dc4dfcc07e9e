// The bitcode modules that a link names, read from their symbol tables before
// the linker reads them.

#ifndef HOTWEAVE_PASSES_GUIDE_BITCODEINPUTS_H
#define HOTWEAVE_PASSES_GUIDE_BITCODEINPUTS_H

#include "passes/host/LinkedFiles.h"
#include "profile/SameFunction.h"
#include "llvm/IR/ModuleSummaryIndex.h"
#include "llvm/Object/IRObjectFile.h"
#include <deque>
#include <map>

namespace hotweave {

/// LLVM's default for `-import-instr-limit`. Without a guide, ThinLTO imports
/// no function that has more instructions.
constexpr unsigned UsualImportLimit = 100;

class InputModule {
public:
  explicit InputModule(llvm::object::IRSymtabFile File)
      : File(std::move(File)) {}

  llvm::StringRef source() const { return File.TheReader.getSourceFileName(); }
  auto symbols() const { return File.TheReader.symbols(); }

  /// Whether LLVM can link code from \p Other into this module with no error or
  /// warning. It cannot if their targets or their module flags conflict.
  bool canImportFrom(InputModule &Other);
  /// Whether ThinLTO would import the global function \p Symbol from \p Other
  /// without a guide: it is small, and this module calls it directly.
  bool usuallyImports(llvm::StringRef Symbol, InputModule &Other);
  /// Whether the global function \p Symbol is so plain, like an empty one, that
  /// the optimiser may drop its calls without inlining it.
  bool definesStub(llvm::StringRef Symbol);

private:
  using Flags = llvm::StringMap<std::string>;

  /// Both are read on first use, since most modules need neither.
  const std::optional<Flags> &flagsThatMustAgree();
  const llvm::ModuleSummaryIndex *summary();
  const llvm::FunctionSummary *summaryOf(llvm::StringRef Symbol);

  llvm::object::IRSymtabFile File;
  std::optional<std::optional<Flags>> ReadFlags;
  std::optional<std::unique_ptr<llvm::ModuleSummaryIndex>> Summary;
  llvm::DenseSet<llvm::GlobalValue::GUID> Callees;
};

class BitcodeInputs {
public:
  struct Definition {
    InputModule *Home;
    llvm::StringRef Symbol;
    bool IsWeak;
    /// An inline function or a template's instance.
    bool IsOdr;
    /// Global, and of default visibility.
    bool IsExportable;
  };

  explicit BitcodeInputs(const Words &Command);

  /// The functions that the modules define, in the order of the command.
  const NameIndex<Definition> &functions() const { return Functions; }
  /// The stubs that \p User defines or refers to.
  llvm::ArrayRef<llvm::StringRef> stubsOf(const InputModule &User) const;

private:
  void addFile(llvm::MemoryBufferRef Bytes);

  bool UsesFatObjects;
  LinkedFiles Files;
  std::deque<InputModule> Modules;
  NameIndex<Definition> Functions;
  mutable std::map<const InputModule *, std::vector<llvm::StringRef>> Stubs;
};

} // namespace hotweave

#endif
