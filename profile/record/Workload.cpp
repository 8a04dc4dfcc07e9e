#include "profile/record/Workload.h"
#include "profile/support/Failure.h"
#include "profile/support/Subprocess.h"
#include "llvm/Support/Errno.h"
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace hotweave {

static constexpr int EndingSignals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
/// A signal that both processes get this close together went to their group.
static constexpr Seconds SameSignalWithin{0.5};
static constexpr Seconds ProgressInterval{1};
static constexpr Seconds PollInterval{0.05};
static constexpr int SignalStatusBase = 128;

/// Carries the number of a signal that the parent got.
static int relaySignal() { return SIGRTMIN; }
static int orphanSignal() { return SIGRTMIN + 1; }

static sigset_t awaitedSignals() {
  sigset_t Set;
  sigemptyset(&Set);
  for (int Signal : EndingSignals)
    sigaddset(&Set, Signal);
  for (int Signal : {SIGUSR1, SIGUSR2, SIGCHLD, relaySignal(), orphanSignal()})
    sigaddset(&Set, Signal);
  return Set;
}

static std::optional<int> exitStatusOf(const siginfo_t &Child) {
  if (Child.si_pid == 0)
    return std::nullopt;
  if (Child.si_code == CLD_EXITED)
    return Child.si_status;
  return SignalStatusBase + Child.si_status;
}

static siginfo_t pollEnd(idtype_t Which, pid_t Child = 0) {
  siginfo_t Ending = {};
  waitid(Which, Child, &Ending, WEXITED | WNOHANG);
  return Ending;
}

Workload::~Workload() {
  if (Gate >= 0)
    close(Gate);
}

int Workload::runShielded(function_ref<int()> Record) {
  sigset_t Awaited = awaitedSignals();
  sigprocmask(SIG_BLOCK, &Awaited, &OriginalMask);
  struct sigaction Default = {};
  sigaction(SIGCHLD, &Default, &OriginalChildAction);

  pid_t Recorder = fork();
  if (Recorder <= 0) {
    // Under this name `killall hotweave` reaches the parent alone.
    prctl(PR_SET_NAME, "recorder");
    prctl(PR_SET_PDEATHSIG, orphanSignal());
    // Ctrl-Z stops the whole process group. A command must stay in the group,
    // to keep its terminal; without one, the recorder can leave.
    if (isAttached())
      setpgid(0, 0);
    for (int Signal : {SIGTSTP, SIGTTIN, SIGTTOU, SIGPIPE})
      sigaddset(&Awaited, Signal);
    sigprocmask(SIG_BLOCK, &Awaited, nullptr);
    return Record();
  }
  for (;;) {
    int Signal = sigwaitinfo(&Awaited, nullptr);
    if (std::optional<int> Ended = exitStatusOf(pollEnd(P_PID, Recorder)))
      return *Ended;
    if (Signal > 0 && Signal != SIGCHLD)
      sigqueue(Recorder, relaySignal(), {Signal});
  }
}

/// Runs in the new process. It reports on \p Channel whether \p Prepare worked
/// (zero, or errno), waits for one byte, and executes the command. If that
/// fails it sends errno again.
void Workload::becomeCommand(int Channel, function_ref<bool()> Prepare) {
  std::vector<char *> Argv = toArgv(Command);
  int Cause = !Prepare || Prepare() ? 0 : errno;
  if (send(Channel, &Cause, sizeof Cause, 0) <= 0 || Cause != 0)
    _exit(1);
  char Go = 0;
  if (sys::RetryAfterSignal(-1, recv, Channel, &Go, 1, 0) != 1)
    _exit(1);
  sigaction(SIGCHLD, &OriginalChildAction, nullptr);
  sigprocmask(SIG_SETMASK, &OriginalMask, nullptr);
  execvp(Argv[0], Argv.data());
  Cause = errno;
  send(Channel, &Cause, sizeof Cause, 0);
  _exit(1);
}

/// Leaves the cause in errno.
static bool reportsFailure(int Channel) {
  int Cause = 0;
  sys::RetryAfterSignal(-1, recv, Channel, &Cause, sizeof Cause, 0);
  errno = Cause;
  return Cause != 0;
}

Error Workload::spawn(function_ref<bool()> Prepare) {
  if (isAttached() || Gate >= 0)
    return Error::success();
  int Ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends) != 0)
    return systemFailure("cannot start a process");
  Id = fork();
  if (Id == 0) {
    close(Ends[0]);
    becomeCommand(Ends[1], Prepare);
  }
  close(Ends[1]);
  if (Id > 0 && !reportsFailure(Ends[0])) {
    Gate = Ends[0];
    return Error::success();
  }
  Error Cause = errorCodeToError(errnoAsErrorCode());
  close(Ends[0]);
  if (Id > 0)
    waitpid(Id, nullptr, 0);
  return Cause;
}

Error Workload::release() {
  sigset_t Awaited = awaitedSignals();
  const timespec Now = {};
  for (siginfo_t Signal; sigtimedwait(&Awaited, &Signal, &Now) > 0;)
    handle(Signal);
  if (Interrupted || Abandoned)
    return failure("interrupted before the recording began");
  Start = LastProgress = Clock::now();
  if (!isAttached() && (send(Gate, "", 1, 0) != 1 || reportsFailure(Gate)))
    return systemFailure("cannot run '" + Command[0] + "'");
  return Error::success();
}

void Workload::handle(const siginfo_t &Signal) {
  Abandoned |= Signal.si_signo == orphanSignal();
  bool IsRelayed = Signal.si_signo == relaySignal();
  int Number = IsRelayed ? Signal.si_value.sival_int : Signal.si_signo;
  Interrupted |= is_contained(EndingSignals, Number);
  if (!IsRelayed) {
    Received[Number] = Clock::now();
    return;
  }
  // What went to the whole group, like Ctrl-C, has reached the command already.
  auto Direct = Received.find(Number);
  bool WentToGroup = Direct != Received.end() &&
                     Clock::now() - Direct->second < SameSignalWithin;
  if (!isAttached() && Id > 0 && !Status &&
      (!WentToGroup || getpgid(Id) != getpgrp()))
    kill(Id, Number);
}

void Workload::await(Seconds Limit) {
  auto Span = std::chrono::duration_cast<std::chrono::nanoseconds>(
      std::clamp(Limit, Seconds::zero(), PollInterval));
  timespec Timeout = {0, Span.count()};
  sigset_t Awaited = awaitedSignals();
  if (siginfo_t Signal; sigtimedwait(&Awaited, &Signal, &Timeout) > 0)
    handle(Signal);
  if (ShowProgress && Clock::now() - LastProgress >= ProgressInterval) {
    LastProgress = Clock::now();
    ShowProgress(LastProgress - Start);
  }
}

void Workload::reapChildren() {
  for (siginfo_t Child; (Child = pollEnd(P_ALL)).si_pid != 0;)
    if (Child.si_pid == Id)
      Status = exitStatusOf(Child);
}

void Workload::awaitEnd() {
  while (!isOver()) {
    await(PollInterval);
    if (!isAttached())
      Status = exitStatusOf(pollEnd(P_PID, Id));
  }
}

bool Workload::isOver() const {
  if (Abandoned || Status)
    return true;
  if (!isAttached())
    return false;
  auto IsGone = [](pid_t Process) {
    return kill(Process, 0) != 0 && errno == ESRCH;
  };
  bool TimeIsUp = Duration && Clock::now() - Start >= *Duration;
  bool HasEnded = Cgroup.empty() ? all_of(Running, IsGone)
                                 : access(Cgroup.c_str(), F_OK) != 0;
  return Interrupted || TimeIsUp || HasEnded;
}

} // namespace hotweave
