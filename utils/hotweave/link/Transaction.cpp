#include "utils/hotweave/link/Transaction.h"
#include "profile/support/Failure.h"
#include "profile/support/Subprocess.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"
#include <csignal>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace hotweave {

static Error errorAt(StringRef Path, std::error_code Cause) {
  return Cause ? createFileError(Path, Cause) : Error::success();
}

Error Transaction::backUp(const std::string &Path) {
  // The name is fixed, so that a later run clears what a power cut has left.
  SmallString<128> Backup(sys::path::parent_path(Path));
  sys::path::append(
      Backup, ".hotweave-earlier-" +
                  utohexstr(xxh3_64bits(sys::path::filename(Path)), true));
  File Guarded{Path, std::string(Backup), fs::exists(Path)};
  if (Guarded.Existed && !fs::is_regular_file(Path))
    return failure(Path + " is not a regular file");
  std::error_code Cause = fs::remove(Backup);
  if (!Cause && Guarded.Existed)
    Cause = fs::create_hard_link(Path, Backup);
  if (!Cause)
    Files.push_back(std::move(Guarded));
  return errorAt(Path, Cause);
}

/// Keeps the backup, so that it can be done again.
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

Error Transaction::rollBack(StringRef Path) {
  for (const File &Guarded : Files)
    if (Guarded.Path == Path)
      return restore(Guarded);
  return failure(Path + " has no earlier state to go back to");
}

Error Transaction::finish(bool Commits) const {
  Error Failures = Error::success();
  for (const File &Guarded : Files) {
    Error Cause = Commits ? Error::success() : restore(Guarded);
    if (!Cause)
      Cause = errorAt(Guarded.Backup, fs::remove(Guarded.Backup));
    Failures = joinErrors(std::move(Failures), std::move(Cause));
  }
  return Failures;
}

/// One byte on \p Channel means that the owner has settled the files itself.
void Transaction::watch(int Channel) const {
  setsid();
  char Dismissal = 0;
  bool Dismissed = sys::RetryAfterSignal(-1, read, Channel, &Dismissal, 1) == 1;
  _exit(errorToBool(finish(/*Commits=*/Dismissed)) ? EXIT_FAILURE
                                                   : EXIT_SUCCESS);
}

Error Transaction::runWatched(function_ref<Error(Transaction &)> Work) {
  int Ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends) != 0)
    return systemFailure("cannot make a socket pair");
  int WatchersEnd = Ends[0];
  Lifeline = Ends[1];

  // The watcher is born deaf to Ctrl-C and its like.
  sigset_t All, Usual;
  sigfillset(&All);
  sigprocmask(SIG_BLOCK, &All, &Usual);
  pid_t Watcher = fork();
  if (Watcher == 0) {
    close(Lifeline);
    watch(WatchersEnd);
  }
  Error Outcome =
      Watcher < 0 ? systemFailure("cannot start a process") : Error::success();
  sigprocmask(SIG_SETMASK, &Usual, nullptr);
  close(WatchersEnd);

  if (!Outcome)
    Outcome = Work(*this);
  if (Outcome)
    Outcome = joinErrors(std::move(Outcome), finish(/*Commits=*/false));
  send(Lifeline, "", 1, MSG_NOSIGNAL);
  close(Lifeline);
  if (Watcher > 0)
    sys::RetryAfterSignal(-1, waitpid, Watcher, nullptr, 0);
  return Outcome;
}

Error Transaction::run(ArrayRef<std::string> Files,
                       function_ref<Error(Transaction &)> Work) {
  Transaction Changes;
  for (const std::string &Path : Files)
    if (!Path.empty())
      if (Error Cause = Changes.backUp(Path))
        return joinErrors(std::move(Cause), Changes.finish(/*Commits=*/true));
  return Changes.runWatched(Work);
}

} // namespace hotweave
