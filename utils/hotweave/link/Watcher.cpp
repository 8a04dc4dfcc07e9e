#include "utils/hotweave/link/Watcher.h"
#include "profile/support/Failure.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include <csignal>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace hotweave {

/// What the watcher is told, one byte at a time.
enum Milestone : char { Working, WorkSucceeded, CleanedUp };

[[noreturn]] static void watch(int Channel,
                               function_ref<Error(bool Succeeded)> CleanUp) {
  setsid();
  char Last = Working;
  while (Last != CleanedUp &&
         sys::RetryAfterSignal(-1, read, Channel, &Last, 1) == 1) {
  }
  bool Failed =
      Last != CleanedUp && errorToBool(CleanUp(Last == WorkSucceeded));
  _exit(Failed ? EXIT_FAILURE : EXIT_SUCCESS);
}

Error runWatched(GuardedWork Work,
                 function_ref<Error(bool Succeeded)> CleanUp) {
  int Ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends) != 0)
    return joinErrors(systemFailure("cannot make a socket pair"),
                      CleanUp(false));
  int WatchersEnd = Ends[0], Lifeline = Ends[1];
  auto Tell = [&](char Reached) { send(Lifeline, &Reached, 1, MSG_NOSIGNAL); };

  // The watcher starts with all signals blocked, so that Ctrl-C cannot end it.
  sigset_t All, Usual;
  sigfillset(&All);
  sigprocmask(SIG_BLOCK, &All, &Usual);
  pid_t Watcher = fork();
  if (Watcher == 0) {
    close(Lifeline);
    watch(WatchersEnd, CleanUp);
  }
  Error Failed =
      Watcher < 0 ? systemFailure("cannot start a process") : Error::success();
  sigprocmask(SIG_SETMASK, &Usual, nullptr);
  close(WatchersEnd);

  if (!Failed)
    Failed = Work(Lifeline);
  bool Succeeded = !Failed;
  if (Succeeded)
    Tell(WorkSucceeded);
  Failed = joinErrors(std::move(Failed), CleanUp(Succeeded));
  Tell(CleanedUp);
  close(Lifeline);
  if (Watcher > 0)
    sys::RetryAfterSignal(-1, waitpid, Watcher, nullptr, 0);
  return Failed;
}

[[noreturn]] static void attend(const Twine &What, const Words &Command,
                                int Report) {
  // Ctrl-C reaches the command too, and this process outlasts it. A handler,
  // unlike an ignored signal, is not passed on to the command.
  for (int Signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM})
    if (signal(Signal, [](int) {}) == SIG_IGN)
      signal(Signal, SIG_IGN);
  Error Failed = runProgram(What, Command);
  if (!Failed)
    _exit(EXIT_SUCCESS);
  std::string Message = toString(std::move(Failed));
  std::ignore = write(Report, Message.data(), Message.size());
  _exit(EXIT_FAILURE);
}

Error runAttended(const Twine &What, const Words &Command) {
  int Report[2];
  if (pipe2(Report, O_CLOEXEC) != 0)
    return systemFailure("cannot start " + What);
  outs().flush();
  pid_t Attendant = fork();
  if (Attendant == 0)
    attend(What, Command, Report[1]);
  Error Failed =
      Attendant < 0 ? systemFailure("cannot start " + What) : Error::success();
  close(Report[1]);
  SmallString<128> Message;
  if (!Failed)
    Failed = sys::fs::readNativeFileToEOF(Report[0], Message);
  close(Report[0]);
  int Status = 0;
  if (Attendant > 0)
    sys::RetryAfterSignal(-1, waitpid, Attendant, &Status, 0);
  if (Failed || Status == 0)
    return Failed;
  return Message.empty() ? failure(What + " was killed") : failure(Message);
}

} // namespace hotweave
