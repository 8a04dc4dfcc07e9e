// Records branches without hardware help. At random moments it picks one of the
// program's running threads, stops it with ptrace, works out its next few
// thousand instructions on a copy of its state, and lets it go. Between bursts
// nothing is attached, so forks, execs and signals cost nothing.

#include "profile/record/ProcessTree.h"
#include "profile/record/trace/Pacer.h"
#include "profile/record/trace/Tracee.h"
#include "profile/support/Failure.h"
#include "profile/support/Subprocess.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <sys/prctl.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace llvm;

namespace hotweave {
namespace {

/// What a stop costs a thread before and after the recorder sees it.
constexpr Seconds StopCost{40e-6};
/// The part of a pause left for simulating.
constexpr double SimulatedShare = 0.8;
constexpr Seconds LongestFarewell{2};

class Tracer {
public:
  Tracer(Workload &Work, BinaryList Files, const TraceSettings &Settings)
      : Work(Work), Pace(Settings), Maps(Files),
        Tree(Work.isAttached() ? Work.processes() : std::vector{getpid()}) {}

  /// Threads that wait in a followed call stay attached to the calling thread.
  Error run();
  Recording finish();

private:
  void look(Seconds Gap);
  void handleEvents();
  void awaitSettling();
  void letGo();

  Workload &Work;
  Pacer Pace;
  CodeMapReader Maps;
  ProcessTree Tree;
  BurstTools Tools;
  std::map<pid_t, Tracee> Attached;
  uint64_t Attempts = 0, Refusals = 0;
};

} // namespace

/// How much of the time that it was ready to run the thread had a processor.
static double processorShare(pid_t Thread) {
  std::string Times = readProcFile(Thread, "schedstat");
  auto [First, Rest] = StringRef(Times).split(' ');
  double Ran = 0, Waited = 0;
  if (!to_float(First, Ran) || !to_float(Rest.split(' ').first, Waited))
    return 1;
  constexpr double PriorNanoseconds = 1e7;
  return (Ran + PriorNanoseconds) / (Ran + Waited + PriorNanoseconds);
}

void Tracer::look(Seconds Gap) {
  Clock::time_point Start = Clock::now();
  std::vector<ThreadId> Running = Tree.scan();
  Pace.noteScan(Clock::now() - Start);
  if (Running.empty() || Pace.allowedPause() <= StopCost)
    return;
  pid_t Thread = Running[Tools.Random() % Running.size()].Thread;
  auto Found = Attached.find(Thread);
  if (Found != Attached.end() && !Found->second.hasStrayed())
    return;
  CodeMap Map = Maps.read(Thread);
  double Weight = Gap.count() * Running.size() * processorShare(Thread);
  if (Map.Ranges.empty())
    return Tools.Counts.noteTime(Map, 0, Weight);

  ++Attempts;
  if (Found == Attached.end() && !Tracee::attach(Thread)) {
    // An ending thread is refused too.
    if (errno == EPERM && !Maps.read(Thread).Ranges.empty()) {
      ++Refusals;
      Tools.Counts.noteRefusal(EPERM);
    }
    return;
  }
  Attached.try_emplace(Thread, Thread)
      .first->second.interrupt(std::move(Map), Weight);
  Pace.noteBurst(Gap);
}

void Tracer::handleEvents() {
  for (;;) {
    siginfo_t Event = {};
    if (waitid(P_ALL, 0, &Event, WEXITED | WNOHANG | __WALL) != 0 ||
        Event.si_pid == 0)
      return;
    if (Event.si_code != CLD_TRAPPED) {
      Attached.erase(Event.si_pid);
      Work.noteEnd(Event);
      continue;
    }
    Clock::time_point Start = Clock::now();
    auto Limit = std::chrono::duration_cast<Clock::duration>(
        (Pace.allowedPause() - StopCost) * SimulatedShare);
    // An exec gives a thread its process's ID.
    auto Found = Attached.try_emplace(Event.si_pid, Event.si_pid).first;
    bool Stays =
        Found->second.onStop(Event.si_status, Tools, Maps, Start + Limit);
    Pace.notePause(Clock::now() - Start + StopCost);
    if (!Stays)
      Attached.erase(Found);
  }
}

void Tracer::awaitSettling() {
  Clock::time_point Start = Clock::now();
  auto IsSettled = [](const auto &Entry) {
    return Entry.second.isSettled() || kill(Entry.first, 0) != 0;
  };
  handleEvents();
  while (!all_of(Attached, IsSettled) &&
         Clock::now() - Start < LongestFarewell) {
    Work.await(LongestFarewell);
    handleEvents();
  }
}

/// Waits for the stops already asked for, which may have a call to repair.
void Tracer::letGo() {
  for (auto &[Thread, Held] : Attached)
    Held.endBurst();
  awaitSettling();
  for (auto &[Thread, Held] : Attached)
    Held.cutTransferShort();
  awaitSettling();
}

Error Tracer::run() {
  if (Error Cause = Simulator::create(Tools.Memory).moveInto(Tools.Processor))
    return Cause;
  prctl(PR_SET_TIMERSLACK, 1);
  Error Outcome = Work.release();
  std::uniform_real_distribution<double> Chance;
  Clock::time_point LastLook = Clock::now();
  Seconds SpentThen{};
  double Draw = Chance(Tools.Random);
  while (!Outcome && !Work.isOver()) {
    Seconds Gap = Clock::now() - LastLook - (Pace.spent() - SpentThen);
    if (Seconds Left = Pace.nextGap(Draw) - Gap; Left > Seconds::zero()) {
      Work.await(Left);
    } else {
      LastLook = Clock::now();
      SpentThen = Pace.spent();
      Draw = Chance(Tools.Random);
      look(Gap);
      Work.await(Seconds::zero());
    }
    handleEvents();
  }
  letGo();
  Tools.Processor.reset();
  return Outcome;
}

Recording Tracer::finish() {
  Recording Result = Tools.Counts.finish(Maps);
  Result.Notes.push_back(
      formatv("traced {0} instructions in {1} bursts; pauses took {2:F2} s in "
              "all, the longest {3:F1} ms",
              Tools.Instructions, Tools.Bursts, Pace.spent().count(),
              Pace.longestPause().count() * 1000));
  if (Refusals != 0)
    Result.Warnings.push_back(
        formatv("ptrace was refused for {0} of {1} bursts: a debugger holds "
                "those threads, or they have other rights",
                Refusals, Attempts));
  return Result;
}

/// Ending the tracing thread lets its tracees go without waking them.
static void onOwnThread(function_ref<void()> Action) {
  pid_t Own = 0;
  std::thread([&] {
    Own = gettid();
    Action();
  }).join();
  // A thread can be joined a moment before it has let go.
  while (tgkill(getpid(), Own, 0) == 0)
    std::this_thread::yield();
}

/// The errno of attaching, or zero.
static int tryAttaching(pid_t Thread) {
  int Cause = 0;
  onOwnThread([&] { Cause = Tracee::attach(Thread) ? 0 : errno; });
  return Cause;
}

Error checkTracing(const Workload &Work) {
  MemoryImage Memory;
  if (Error Cause = Simulator::create(Memory).takeError())
    return Cause;
  for (pid_t Process : Work.processes())
    if (Work.isAttached() && (errno = tryAttaching(Process)) != 0)
      return systemFailure("ptrace is forbidden for process " + Twine(Process));
  pid_t Target = Work.isAttached() ? Work.processes().front() : fork();
  if (Target == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (;;)
      pause();
  }
  if (Target < 0)
    return systemFailure("cannot start a process");
  int Cause = tryAttaching(Target);
  if (!Work.isAttached()) {
    char Byte = 0;
    Memory.reset(Target, {});
    if (!Cause && !Memory.read(reinterpret_cast<uintptr_t>(&Byte), &Byte, 1))
      Cause = errno;
    kill(Target, SIGKILL);
    waitpid(Target, nullptr, 0);
  }
  if (!readsChildren())
    return failure("this kernel does not list children in /proc");
  errno = Cause;
  if (Cause == 0)
    return Error::success();
  return systemFailure(Work.isAttached() ? "ptrace is forbidden for process " +
                                               std::to_string(Target)
                                         : "ptrace is forbidden here");
}

Expected<Recording> recordTrace(Workload &Work, BinaryList Files,
                                const TraceSettings &Settings) {
  // Orphans stay our descendants, and so within ptrace's reach.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (Error Cause = Work.spawn())
    return Cause;
  Tracer Recorder(Work, Files, Settings);
  std::optional<Error> Outcome;
  onOwnThread([&] { Outcome = Recorder.run(); });
  if (*Outcome)
    return std::move(*Outcome);
  return Recorder.finish();
}

} // namespace hotweave
