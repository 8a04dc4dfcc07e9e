// Puts the user's earlier binary back unless the work on its path succeeds.
//
// Training commands name the binary by its real path, so other builds have to
// stand there for a while. A watcher process outlives a kill to undo that.

#ifndef HOTWEAVE_UTILS_RELINK_OUTPUTGUARD_H
#define HOTWEAVE_UTILS_RELINK_OUTPUTGUARD_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace hotweave {

class OutputGuard {
public:
  /// \p Backup must lie on \p Output's file system.
  OutputGuard(std::string Output, std::string Backup)
      : Output(std::move(Output)), Backup(std::move(Backup)) {}

  llvm::Error protect(llvm::function_ref<llvm::Error()> Work);

  /// After a kill, the watcher waits for the programs that \p Step starts, so
  /// that a link left running cannot overwrite what was put back.
  llvm::Error whileWriting(llvm::function_ref<llvm::Error()> Step);

private:
  std::error_code restore() const;
  [[noreturn]] void watch(int Channel) const;

  std::string Output, Backup;
  bool HadOutput = false;
  int Lifeline = -1;
};

} // namespace hotweave

#endif
