// Replaces several files together, or leaves all of them as they were.
//
// Training commands name a binary by its real path, so other builds have to
// stand there for a while. The earlier version of each file is therefore kept
// under a hidden name beside it, and a watcher puts it back after a kill.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_LINK_TRANSACTION_H
#define HOTWEAVE_UTILS_HOTWEAVE_LINK_TRANSACTION_H

#include "utils/hotweave/link/Watcher.h"
#include "llvm/ADT/ArrayRef.h"

namespace hotweave {

class Transaction {
public:
  /// Commits if \p Work succeeds. If it fails, or this process is killed, each
  /// of \p Files is put back, or removed if it is new. \p Work must replace
  /// them, and never write into them. Empty names are ignored.
  static llvm::Error run(llvm::ArrayRef<std::string> Files, GuardedWork Work) {
    return guard(Files, Work, /*MayCommit=*/true);
  }
  /// The same, but the files are put back after a success too.
  static llvm::Error borrow(llvm::ArrayRef<std::string> Files,
                            GuardedWork Work) {
    return guard(Files, Work, /*MayCommit=*/false);
  }

private:
  struct File {
    std::string Path, Backup;
    bool Existed = false;
  };

  static llvm::Error guard(llvm::ArrayRef<std::string> Files, GuardedWork Work,
                           bool MayCommit);
  llvm::Error backUp(const std::string &Path);
  static llvm::Error restore(const File &Guarded);
  llvm::Error finish(bool Commits) const;

  std::vector<File> Files;
};

} // namespace hotweave

#endif
