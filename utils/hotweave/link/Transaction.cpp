#include "utils/hotweave/link/Transaction.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/link/Watcher.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace hotweave {

Error Transaction::backUp(const std::string &Path) {
  std::string Backup = hiddenNameBeside(Path, "earlier");
  File Guarded{Path, Backup, fs::exists(Path)};
  if (Guarded.Existed && !fs::is_regular_file(Path))
    return failure(Path + " is not a regular file");
  std::error_code Cause = fs::remove(Backup);
  if (!Cause && Guarded.Existed)
    Cause = fs::create_hard_link(Path, Backup);
  if (!Cause)
    Files.push_back(std::move(Guarded));
  return errorAt(Path, Cause);
}

/// The backup stays, so that the watcher can repeat this after a kill.
Error Transaction::restore(const File &Guarded) {
  if (!Guarded.Existed)
    return errorAt(Guarded.Path, fs::remove(Guarded.Path));
  std::string Returning = Guarded.Backup + ".returning";
  std::error_code Cause = fs::remove(Returning);
  if (!Cause)
    Cause = fs::create_hard_link(Guarded.Backup, Returning);
  if (!Cause)
    Cause = fs::rename(Returning, Guarded.Path);
  // Renaming does nothing if both names are still one file.
  if (!Cause)
    Cause = fs::remove(Returning);
  return errorAt(Guarded.Path, Cause);
}

Error Transaction::finish(bool Commits) const {
  Error Failures = Error::success();
  for (const File &Guarded : Files) {
    // If the backup is gone, a process that was then killed has restored it.
    bool IsSettled =
        Commits || (Guarded.Existed && !fs::is_symlink_file(Guarded.Backup) &&
                    !fs::exists(Guarded.Backup));
    Error Cause = IsSettled ? Error::success() : restore(Guarded);
    if (!Cause)
      Cause = errorAt(Guarded.Backup, fs::remove(Guarded.Backup));
    Failures = joinErrors(std::move(Failures), std::move(Cause));
  }
  return Failures;
}

Error Transaction::guard(ArrayRef<std::string> Files, GuardedWork Work,
                         bool MayCommit) {
  Transaction Changes;
  for (const std::string &Path : Files)
    if (!Path.empty())
      if (Error Cause = Changes.backUp(Path))
        return joinErrors(std::move(Cause), Changes.finish(/*Commits=*/true));
  return runWatched(Work, [&](bool Succeeded) {
    return Changes.finish(/*Commits=*/Succeeded && MayCommit);
  });
}

} // namespace hotweave
