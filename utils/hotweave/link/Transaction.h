// Replaces several files together, or leaves all of them as they were.
//
// Training commands name a binary by its real path, so other builds have to
// stand there for a while. Each file's earlier self is therefore kept under a
// hidden name beside it, and a watcher process outlives a kill to put it back.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_LINK_TRANSACTION_H
#define HOTWEAVE_UTILS_HOTWEAVE_LINK_TRANSACTION_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace hotweave {

class Transaction {
public:
  /// Commits if \p Work succeeds. If it fails, or this process is killed, each
  /// of \p Files is put back, or removed if it is new. \p Work must replace
  /// them, and never write into them. Empty names are ignored.
  static llvm::Error run(llvm::ArrayRef<std::string> Files,
                         llvm::function_ref<llvm::Error(Transaction &)> Work);

  /// Puts one of the files back now, while the work goes on.
  llvm::Error rollBack(llvm::StringRef Path);

  /// After a kill, the watcher waits for every program that has inherited this
  /// descriptor, so that a link left running cannot overwrite what was put
  /// back.
  int lifeline() const { return Lifeline; }

private:
  struct File {
    std::string Path, Backup;
    bool Existed = false;
  };

  llvm::Error backUp(const std::string &Path);
  static llvm::Error restore(const File &Guarded);
  llvm::Error finish(bool Commits) const;
  llvm::Error runWatched(llvm::function_ref<llvm::Error(Transaction &)> Work);
  [[noreturn]] void watch(int Channel) const;

  std::vector<File> Files;
  int Lifeline = -1;
};

} // namespace hotweave

#endif
