// Tells which functions another definition may preempt when the program is
// loaded, as a program or LD_PRELOAD does to a shared library's exports.
//
// LLVM's `dso_local` does not answer that alone. In position-independent code,
// ThinLTO clears it on every function that it imports, even for an executable.

#ifndef HOTWEAVE_PASSES_GUIDE_PREEMPTION_H
#define HOTWEAVE_PASSES_GUIDE_PREEMPTION_H

#include "profile/support/Subprocess.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/GlobPattern.h"

namespace llvm {
class Function;
class MemoryBuffer;
} // namespace llvm

namespace hotweave {

class Preemption {
public:
  /// Knows nothing of the link, and so assumes a shared library.
  Preemption() = default;
  /// Follows the options and version scripts of the linker's \p Command.
  explicit Preemption(const Words &Command);

  /// For a distributed job that may import the functions \p Imports.
  std::string encode(llvm::ArrayRef<llvm::StringRef> Imports) const;
  static llvm::Expected<Preemption> decode(llvm::StringRef Bytes);

  /// Whether a global \p Symbol of default visibility can be preempted.
  bool appliesTo(llvm::StringRef Symbol) const;
  /// Whether the address of \p F may turn out to be another definition's.
  bool appliesTo(const llvm::Function &F) const;
  /// Whether that other definition may also behave differently. It may not if
  /// C++'s one-definition rule (ODR) covers \p F.
  bool mayReplace(const llvm::Function &F) const;

  /// An import loses its linkage, so its ODR status has to be told here.
  void addOdrImport(llvm::StringRef Symbol) { OdrImports.insert(Symbol); }

private:
  void addVersionScript(std::unique_ptr<llvm::MemoryBuffer> Script);

  bool BindsLocally = false;
  /// The text that the patterns point into.
  std::vector<std::shared_ptr<llvm::MemoryBuffer>> Scripts;
  llvm::StringSet<> GlobalNames;
  std::vector<llvm::GlobPattern> GlobalPatterns, LocalPatterns;
  bool HasDemangledPatterns = false;
  llvm::StringSet<> OdrImports;
};

/// Whether ThinLTO copied \p F from another module.
bool isImported(const llvm::Function &F);

} // namespace hotweave

#endif
