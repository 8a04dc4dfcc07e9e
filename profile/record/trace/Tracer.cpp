#include "profile/record/trace/Tracer.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FormatVariadic.h"
#include <sys/prctl.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace llvm;

namespace hotweave {

/// What a stop costs a thread before and after the recorder sees it.
static constexpr Seconds StopCost{40e-6};
/// The part of a pause left for simulating.
static constexpr double SimulatedShare = 0.8;
static constexpr Seconds LongestSettling{2}, SettlingInterval{1e-3};
/// Each holds a descriptor, and the usual limit is 1,024.
static constexpr size_t MostAttached = 256;

/// perf's timers go no faster.
static constexpr Seconds ShortestCountdown{10e-6};
static constexpr Seconds NarrowestSpread{20e-6};
static constexpr Seconds WidestSpreadIfRunning{200e-6}, WidestSpread{0.02};
/// Below this gap, the recorder may not get a processor in time for each look.
static constexpr Seconds DenseGap{2e-3};

void onOwnThread(function_ref<void()> Action) {
  pid_t Own = 0;
  std::thread([&] {
    Own = gettid();
    Action();
  }).join();
  // A thread can be joined a moment before it has let go.
  while (tgkill(getpid(), Own, 0) == 0)
    std::this_thread::yield();
}

Tracer::Tracer(Workload &Work, BinaryList Files, const TraceSettings &Settings,
               bool HasAlarms)
    : Work(Work), HasAlarms(HasAlarms), NeverInterrupt(Settings.NeverInterrupt),
      Pace(Settings), Maps(Files),
      Threads(Work.isAttached() ? Work.processes() : std::vector{getpid()},
              HasAlarms) {}

Expected<Recording> Tracer::run() {
  if (Error Cause = Simulator::create(Tools.Memory).moveInto(Tools.Processor))
    return Cause;
  if (Error Cause = Work.release())
    return Cause;
  LastLook = Clock::now();
  while (!Work.isOver())
    onOwnThread([&] {
      traceUntilOneIsUnwanted();
      settle();
    });
  Recording Result = Tools.Counts.finish(Maps);
  addMessages(Result);
  return Result;
}

void Tracer::traceUntilOneIsUnwanted() {
  prctl(PR_SET_TIMERSLACK, 1);
  std::uniform_real_distribution<double> Chance;
  double Draw = Chance(Tools.Random);
  for (HasUnwanted = false; !HasUnwanted && !Work.isOver(); handleEvents()) {
    Seconds Gap = Clock::now() - LastLook - (Pace.spent() - SpentAtLastLook);
    Seconds Due = Pace.nextGap(Draw);
    if (Attached.size() == 1 && Attached.begin()->second.isRepeating())
      Due = std::max(Due, DenseGap);
    Seconds Left = Due - Gap;
    if (Left <= Seconds()) {
      Draw = Chance(Tools.Random);
      look(std::max(Gap, Seconds()));
    }
    Work.await(Left);
  }
}

void Tracer::look(Seconds Gap) {
  LastLook = Clock::now();
  SpentAtLastLook = Pace.spent();
  RanSinceBurst += Gap;
  Threads.scan(Gap);
  Pace.noteScan(Clock::now() - LastLook);

  for (auto &[Thread, Held] : Attached) {
    // An exec can end a thread with no report.
    HasUnwanted |= !Threads.isAlive(Thread) || Held.isUnwanted();
    if (Held.isRepeating() && Threads.isOnlyBusy(Thread))
      Held.setMap(Maps.read(Thread));
  }
  if (Pace.allowedPause() <= StopCost)
    HasUnwanted = !Attached.empty();
  else if (!HasUnwanted && Attached.size() < MostAttached)
    for (const Pick &Picked : Threads.draw(Pace.burstsPerLook(), Tools.Random))
      visit(Picked);
}

void Tracer::visit(const Pick &Picked) {
  WatchedThread &Thread = *Picked.Thread;
  CodeMap Map = Maps.read(Thread.Id);
  if (Map.Ranges.empty())
    return Tools.Counts.noteTime(Map, 0, Picked.Weight.count());
  if (!HasAlarms)
    return stopByInterruption(Picked, std::move(Map));
  if (int Signal = Thread.chooseSignal())
    return stopByAlarm(Picked, std::move(Map), Signal);
  if (!Thread.takesNoAlarm())
    return;
  ThreadsWithoutAlarm.insert(Thread.Id);
  if (!NeverInterrupt)
    stopByInterruption(Picked, std::move(Map));
}

Tracee *Tracer::attach(const Pick &Picked, CodeMap &&Map) {
  pid_t Thread = Picked.Thread->Id;
  ++Attempts;
  if (!Tracee::attach(Thread)) {
    // An ending thread is refused too.
    if (errno == EPERM && !Maps.read(Thread).Ranges.empty()) {
      ++Refusals;
      Tools.Counts.noteRefusal(EPERM);
    }
    return nullptr;
  }
  Pace.noteBurst(std::exchange(RanSinceBurst, {}));
  return &Attached
              .try_emplace(Thread, Picked.Thread, std::move(Map), Picked.Weight,
                           Tools, Noticed)
              .first->second;
}

void Tracer::stopByAlarm(const Pick &Picked, CodeMap Map, int Signal) {
  // A running thread is at a random point of its work already. A sleeping one
  // is at the start, so its countdown must spread over all that it does.
  WatchedThread &Thread = *Picked.Thread;
  Seconds Spread =
      std::clamp(2 * Thread.stint(), NarrowestSpread,
                 Thread.isRunning() ? WidestSpreadIfRunning : WidestSpread);
  Seconds Countdown = ShortestCountdown +
                      Spread * std::uniform_real_distribution()(Tools.Random);

  Tracee *Held = attach(Picked, std::move(Map));
  if (!Held || Held->stopAfter(Countdown, Signal))
    return;
  HasUnwanted = true;
  if (errno == EINVAL && Signal == LibrarySignal)
    Thread.Swallowed |= only(Signal);
  else if (errno != ESRCH)
    AlarmFailure = errno;
}

void Tracer::stopByInterruption(const Pick &Picked, CodeMap Map) {
  WatchedThread &Thread = *Picked.Thread;
  std::optional<Ticker> Aim;
  if (HasAlarms && !Aim.emplace(Thread.Id).awaitTick()) {
    // On a busy machine the thread may never run while the recorder watches.
    constexpr unsigned Patience = 16;
    if (++Thread.MissedTicks < Patience || Thread.hasTransferred())
      return;
    Aim.reset();
  } else {
    Thread.MissedTicks = 0;
  }
  Tracee *Held = attach(Picked, std::move(Map));
  if (!Held)
    return;
  if (Aim && !Aim->awaitTick())
    HasUnwanted = true;
  else
    Held->interrupt();
}

/// Returns whether there were any.
bool Tracer::handleEvents() {
  // A thread that is found stopped after another's burst may have waited all
  // through it, so its pause is taken to have begun with that burst.
  Clock::time_point Since = Clock::now();
  pid_t Previous = 0;
  for (bool HadAny = false;; HadAny = true) {
    siginfo_t Event = {};
    // Only peek: see consumeStop.
    if (waitid(P_ALL, 0, &Event, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0 ||
        Event.si_pid == 0)
      return HadAny;
    pid_t Thread = Event.si_pid;
    if (Event.si_code == CLD_TRAPPED) {
      Clock::time_point Start = Clock::now();
      handleStop(Thread, Event.si_status, Thread == Previous ? Start : Since);
      Since = Start;
      Previous = Thread;
      continue;
    }
    waitid(P_PID, Thread, &Event, WEXITED | WNOHANG | __WALL);
    Attached.erase(Thread);
    Work.noteEnd(Event);
  }
}

void Tracer::handleStop(pid_t Thread, int Status, Clock::time_point Since) {
  Clock::time_point Start = Clock::now();
  auto Found = Attached.find(Thread);
  // An exec gives a thread its process's ID.
  if (Found == Attached.end())
    Found = Attached
                .try_emplace(Thread, std::make_shared<WatchedThread>(Thread),
                             CodeMap(), Seconds(), Tools, Noticed)
                .first;
  auto Limit = std::chrono::duration_cast<Clock::duration>(
      (Pace.allowedPause() - StopCost) * SimulatedShare);
  Tracee &Held = Found->second;
  Tracee::Outcome Outcome = Held.onStop(Status, Maps, Since + Limit);
  if (Outcome == Tracee::Done)
    Outcome = repeatOrDetach(Thread, Held);
  Pace.notePause(std::max(Held.resumed(), Start) - Start + StopCost);
  if (Outcome == Tracee::Detached)
    Attached.erase(Found);
}

/// Where bursts are dense and there is just one thread to pick, its timer is
/// set for the next at once. That keeps them evenly spaced on a busy machine.
Tracee::Outcome Tracer::repeatOrDetach(pid_t Thread, Tracee &Held) {
  if (!Held.canRepeat() || !Threads.isOnlyBusy(Thread) ||
      Pace.nextGap(0.5) > DenseGap || Pace.allowedPause() <= StopCost)
    return Held.detach();
  Seconds Gap = Pace.nextGap(std::uniform_real_distribution()(Tools.Random));
  Pace.noteBurst(Gap);
  RanSinceBurst = {};
  return Held.repeatAfter(Gap);
}

/// Sees to the stops that are on their way, before all threads are let go.
void Tracer::settle() {
  for (auto &[Thread, Held] : Attached)
    Held.giveUp();
  auto IsSettled = [&](const auto &Entry) {
    return !Threads.isAlive(Entry.first) || Entry.second.isSettled();
  };
  for (Clock::time_point Start = Clock::now();
       Clock::now() - Start < LongestSettling;) {
    bool WereSettled = all_of(Attached, IsSettled);
    if (handleEvents())
      continue;
    if (WereSettled)
      break;
    Work.await(SettlingInterval);
  }
  Attached.clear();
}

void Tracer::addMessages(Recording &Result) const {
  Result.Notes.push_back(
      formatv("traced {0} instructions in {1} bursts; pauses took {2:F2} s in "
              "all, the longest {3:F1} ms",
              Tools.Instructions, Tools.Bursts, Pace.spent().count(),
              Pace.longestPause().count() * 1000));
  if (size_t Slow = Tools.Speeds.slowLoops())
    Result.Notes.push_back(
        formatv("bursts start by time, a bias towards slow phases of the "
                "program; it was measured and corrected for slow loops ({0})",
                Slow));
  else if (!HasAlarms || !ThreadsWithoutAlarm.empty())
    Result.Notes.push_back(
        "bursts start by time, a bias towards slow phases of the program that "
        "cannot be corrected here: a phase ten times as slow counts tenfold");

  std::vector<std::string> &Warnings = Result.Warnings;
  if (Refusals != 0)
    Warnings.push_back(
        formatv("ptrace was refused for {0} of {1} bursts: a debugger holds "
                "those threads, or they have other rights",
                Refusals, Attempts));
  if (AlarmFailure != 0)
    Warnings.push_back("some bursts were lost, as perf_event_open failed: " +
                       sys::StrError(AlarmFailure));
  if (!ThreadsWithoutAlarm.empty())
    Warnings.push_back(formatv(
        "some threads ({0}) block both SIGURG and SIGWINCH, and take no other "
        "signal that could stop them in their own code; {1}",
        ThreadsWithoutAlarm.size(),
        NeverInterrupt ? "--never-interrupt left them out"
                       : "they were interrupted instead, which now and then "
                         "makes a blocking call return a short count"));
  if (Noticed.Interrupted != 0)
    Warnings.push_back(
        formatv("interruptions may have cut some system calls short ({0})",
                Noticed.Interrupted));
  if (Noticed.WokenByIgnoredSignal != 0)
    Warnings.push_back(formatv(
        "signals that the program ignores woke traced threads, and may have "
        "cut some system calls short ({0}); those threads were then left alone "
        "while they moved data",
        Noticed.WokenByIgnoredSignal));
}

} // namespace hotweave
