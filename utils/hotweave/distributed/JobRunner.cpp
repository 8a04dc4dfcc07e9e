#include "utils/hotweave/distributed/JobRunner.h"
#include "profile/support/Failure.h"
#include "profile/support/Messages.h"
#include "utils/hotweave/distributed/JobScript.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Threading.h"
#include <chrono>
#include <fcntl.h>
#include <map>
#include <spawn.h>
#include <sys/wait.h>

using namespace llvm;
using namespace std::chrono_literals;

namespace hotweave {

using Clock = std::chrono::steady_clock;

/// The pauses before a job is tried again. Together they outlast the time that
/// an engine takes to stop sending jobs to a dead node.
static constexpr std::chrono::milliseconds Pauses[] = {200ms, 1s,  4s,
                                                       15s,   60s, 240s};
/// Fewer attempts are made while no job has run at all, since the launcher is
/// then likely to be wrong, and for a job that is killed each time.
static constexpr unsigned FewAttempts = 3;
/// How long a launcher gets to cancel its job before it is killed.
static constexpr auto TimeToCancel = 10s;
static constexpr auto TerminalInterval = 200ms, LogInterval = 20000ms;

sigset_t holdEndingSignals() {
  sigset_t Held;
  sigemptyset(&Held);
  for (int Signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM})
    if (struct sigaction Now;
        sigaction(Signal, nullptr, &Now) == 0 && Now.sa_handler != SIG_IGN)
      sigaddset(&Held, Signal);
  sigset_t Blocked = Held;
  sigaddset(&Blocked, SIGCHLD);
  // Whoever reads the progress may have gone.
  sigaddset(&Blocked, SIGPIPE);
  sigprocmask(SIG_BLOCK, &Blocked, nullptr);
  return Held;
}

/// Waits until a child ends, \p Deadline passes or one of \p Signals comes.
/// Returns that signal, and otherwise zero.
static int awaitEvent(sigset_t Signals, Clock::time_point Deadline) {
  sigaddset(&Signals, SIGCHLD);
  std::chrono::nanoseconds Left =
      std::max<Clock::duration>(Deadline - Clock::now(), 0s);
  timespec Limit{Left / 1s, (Left % 1s).count()};
  int Signal = sigtimedwait(&Signals, nullptr, &Limit);
  return Signal < 0 || Signal == SIGCHLD ? 0 : Signal;
}

/// Starts \p Command with no signal blocked. With an \p Input and a \p Log, it
/// also gets a process group of its own, so that all of it can be cancelled.
static Expected<pid_t> start(const Words &Command,
                             const std::string &Input = "",
                             const std::string &Log = "") {
  posix_spawnattr_t Settings;
  posix_spawn_file_actions_t Streams;
  posix_spawnattr_init(&Settings);
  posix_spawn_file_actions_init(&Streams);
  posix_spawnattr_setflags(&Settings,
                           POSIX_SPAWN_SETSIGMASK |
                               (Log.empty() ? 0 : POSIX_SPAWN_SETPGROUP));
  if (!Log.empty()) {
    posix_spawn_file_actions_addopen(&Streams, STDIN_FILENO, Input.c_str(),
                                     O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&Streams, STDOUT_FILENO, Log.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0666);
    posix_spawn_file_actions_adddup2(&Streams, STDOUT_FILENO, STDERR_FILENO);
  }
  pid_t Child = 0;
  int Cause = posix_spawnp(&Child, Command.front().c_str(), &Streams, &Settings,
                           toArgv(Command).data(), environ);
  posix_spawn_file_actions_destroy(&Streams);
  posix_spawnattr_destroy(&Settings);
  errno = Cause;
  if (Cause != 0)
    return systemFailure("cannot start '" + Command.front() + "'");
  return Child;
}

Error runDistributor(const Words &Command, const sigset_t &Held) {
  Expected<pid_t> Child = start(Command);
  if (!Child)
    return Child.takeError();
  int Status = 0;
  while (waitpid(*Child, &Status, WNOHANG) == 0)
    if (int Signal = awaitEvent(Held, Clock::now() + LogInterval))
      kill(*Child, Signal);
  return Status == 0 ? Error::success()
                     : failure("'" + Command.front() + "' failed");
}

namespace {

class JobRunner {
public:
  JobRunner(std::vector<JobScript> Jobs, const Launching &Wish,
            std::string Input)
      : Jobs(std::move(Jobs)), Launcher(Wish.command()),
        Input(std::move(Input)),
        Slots(Wish.Jobs ? Wish.Jobs
                        : hardware_concurrency().compute_thread_count()),
        Progress(Wish.ProgressStream, /*shouldClose=*/false,
                 /*unbuffered=*/true) {}
  ~JobRunner();

  Error run(const sigset_t &Held);

private:
  struct Attempt {
    const JobScript *Job;
    unsigned Earlier = 0, Kills = 0;
  };

  Error launch(Attempt Next);
  Error fillSlots();
  Error judge(Attempt Ended);
  Error complete(const JobScript &Job);
  void showProgress();

  const std::vector<JobScript> Jobs;
  const Words Launcher;
  const std::string Input;
  const size_t Slots;
  size_t Started = 0, Done = 0;
  bool HasAnyRun = false;
  std::map<pid_t, Attempt> Running;
  /// A job keeps its slot during its pause. Otherwise every job would rush into
  /// a dead node, where it fails at once.
  std::multimap<Clock::time_point, Attempt> Pausing;
  raw_fd_ostream Progress;
  Clock::time_point NextProgress = Clock::now();
};

} // namespace

JobRunner::~JobRunner() {
  for (pid_t Group : make_first_range(Running))
    kill(-Group, SIGTERM);
  sigset_t None;
  sigemptyset(&None);
  Clock::time_point Deadline = Clock::now() + TimeToCancel;
  for (pid_t Group : make_first_range(Running)) {
    // The launcher is reaped last, so that its ID cannot pass to another group.
    siginfo_t Ended{};
    while (waitid(P_PID, Group, &Ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           Ended.si_pid == 0 && Clock::now() < Deadline)
      awaitEvent(None, Deadline);
    kill(-Group, SIGKILL);
    waitpid(Group, nullptr, 0);
  }
  Progress.clear_error();
}

Error JobRunner::launch(Attempt Next) {
  if (Error Cause = Next.Earlier ? Next.Job->reset() : Error::success())
    return Cause;
  Words Command = Launcher;
  Command.push_back(Next.Job->path());
  Expected<pid_t> Child = start(Command, Input, Next.Job->launcherLog());
  if (!Child)
    return Child.takeError();
  Running[*Child] = Next;
  return Error::success();
}

Error JobRunner::fillSlots() {
  while (!Pausing.empty() && Pausing.begin()->first <= Clock::now()) {
    Attempt Next = Pausing.extract(Pausing.begin()).mapped();
    // The files of a job that seemed lost may have come into view since.
    if (Error Cause = Next.Job->ending() == JobScript::Succeeded
                          ? complete(*Next.Job)
                          : launch(Next))
      return Cause;
  }
  while (Started < Jobs.size() && Running.size() + Pausing.size() < Slots)
    if (Error Cause = launch({&Jobs[Started++]}))
      return Cause;
  return Error::success();
}

Error JobRunner::complete(const JobScript &Job) {
  if (std::string Warnings = Job.messages(); !Warnings.empty())
    errs() << Warnings << '\n';
  ++Done;
  return Job.deliver();
}

static Error failureOf(const JobScript &Job, const Twine &What,
                       const std::string &Printed) {
  return failure("the job for " + Job.name() + " " + What +
                 (Printed.empty() ? "" : "\n") + Printed);
}

Error JobRunner::judge(Attempt Ended) {
  const JobScript &Job = *Ended.Job;
  JobScript::Ending How = Job.ending();
  HasAnyRun |= How != JobScript::Lost;
  if (How == JobScript::Succeeded)
    return complete(Job);
  if (How == JobScript::Failed)
    return failureOf(Job, "failed", Job.messages());

  unsigned Attempts = ++Ended.Earlier;
  Ended.Kills += How == JobScript::Killed;
  if (Ended.Kills == FewAttempts)
    return failureOf(Job,
                     "was killed " + Twine(FewAttempts) +
                         " times; it may need more "
                         "memory or time",
                     Job.launcherMessages());
  if (Attempts > std::size(Pauses) || (Attempts >= FewAttempts && !HasAnyRun))
    return failureOf(Job,
                     "did not finish in " + Twine(Attempts) +
                         " attempts; the launcher must wait for its job, on a "
                         "machine that sees " +
                         Job.path(),
                     Job.launcherMessages());
  reportNote("the job for " + Job.name() + " was " +
             (How == JobScript::Killed ? "killed" : "lost") + "; trying again");
  Pausing.emplace(Clock::now() + Pauses[Attempts - 1], Ended);
  return Error::success();
}

void JobRunner::showProgress() {
  bool IsOver = Done == Jobs.size(), IsTerminal = Progress.is_displayed();
  if (!IsOver && Clock::now() < NextProgress)
    return;
  NextProgress = Clock::now() + (IsTerminal ? TerminalInterval : LogInterval);
  // On a terminal the cursor returns to the margin, for the next line to
  // overwrite this one.
  Progress << formatv("hotweave: {0} of {1} jobs done{2}", Done, Jobs.size(),
                      IsTerminal && !IsOver ? '\r' : '\n')
                  .str();
}

Error JobRunner::run(const sigset_t &Held) {
  while (true) {
    if (Error Cause = fillSlots())
      return Cause;
    showProgress();
    if (Done == Jobs.size())
      return Error::success();
    if (awaitEvent(Held, Pausing.empty()
                             ? NextProgress
                             : std::min(NextProgress, Pausing.begin()->first)))
      return failure("interrupted; the link's jobs are cancelled");
    for (pid_t Child; (Child = waitpid(-1, nullptr, WNOHANG)) > 0;)
      if (auto Ended = Running.extract(Child))
        if (Error Cause = judge(Ended.mapped()))
          return Cause;
  }
}

Error runJobs(const DistributedJobs &List, const Launching &Wish,
              const std::string &Folder, const sigset_t &Held) {
  Expected<std::string> Here = workingDirectory();
  if (!Here)
    return Here.takeError();
  // A launcher may hand the script's path to a shell, which would split it. The
  // spaces are often in the part that a relative path leaves out.
  std::string Place = Folder;
  if (!isPlainWord(Folder) && isInside(*Here, Folder))
    Place = "./" + relativeTo(*Here, Folder).str();
  std::vector<JobScript> Scripts;
  for (auto [Number, Job] : enumerate(List.Jobs))
    if (Error Cause =
            Scripts.emplace_back(Job, Place + "/job-" + utostr(Number))
                .write(List.CommonArguments, *Here))
      return Cause;
  // GNU parallel runs its command once for each line of its input.
  std::string OneLine = Folder + "/input";
  if (Error Cause = writeFile(OneLine, "\n"))
    return Cause;
  return JobRunner(std::move(Scripts), Wish, OneLine).run(Held);
}

} // namespace hotweave
