#include "utils/relink/OutputGuard.h"
#include "profile/support/Failure.h"
#include "profile/support/Subprocess.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include <csignal>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace hotweave {

std::error_code OutputGuard::restore() const {
  if (!HadOutput)
    return fs::remove(Output);
  if (std::error_code Cause = fs::rename(Backup, Output))
    return Cause;
  // Renaming does nothing if both names are still one file.
  return fs::remove(Backup);
}

void OutputGuard::watch(int Channel) const {
  setsid();
  for (int Signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM})
    std::signal(Signal, SIG_IGN);
  char Dismissal = 0;
  bool Orphaned = sys::RetryAfterSignal(-1, read, Channel, &Dismissal, 1) != 1;
  _exit(Orphaned && restore() ? EXIT_FAILURE : EXIT_SUCCESS);
}

Error OutputGuard::protect(function_ref<Error()> Work) {
  HadOutput = fs::exists(Output);
  if (HadOutput && !fs::is_regular_file(Output))
    return failure("the link's output, " + Output + ", is not a regular file");
  std::error_code Cause = fs::remove(Backup);
  if (!Cause && HadOutput)
    Cause = fs::create_hard_link(Output, Backup);
  if (Cause)
    return createFileError(Backup, Cause);

  int Ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends) != 0)
    return systemFailure("cannot make a socket pair");
  pid_t Watcher = fork();
  if (Watcher < 0)
    return systemFailure("cannot start a process");
  close(Ends[Watcher == 0]);
  if (Watcher == 0)
    watch(Ends[0]);
  Lifeline = Ends[1];

  Error Outcome = Work();
  Cause = Outcome ? restore() : std::error_code();
  send(Lifeline, "", 1, MSG_NOSIGNAL);
  close(Lifeline);
  sys::RetryAfterSignal(-1, waitpid, Watcher, nullptr, 0);
  if (!Outcome)
    Cause = fs::remove(Backup);
  return Cause ? joinErrors(std::move(Outcome), createFileError(Backup, Cause))
               : std::move(Outcome);
}

Error OutputGuard::whileWriting(function_ref<Error()> Step) {
  fcntl(Lifeline, F_SETFD, 0);
  Error Outcome = Step();
  fcntl(Lifeline, F_SETFD, FD_CLOEXEC);
  return Outcome;
}

} // namespace hotweave
