#include "profile/record/trace/ThreadPicker.h"
#include "profile/record/trace/Alarm.h"
#include "profile/record/trace/SystemCalls.h"
#include <unistd.h>

using namespace llvm;

namespace hotweave {

/// The kernel brings a running thread's time up to date at least this often.
static constexpr Seconds LongestTick{0.01};
static constexpr unsigned ReadingsToBeSure = 8;
static constexpr Seconds TransfersRememberedFor{1};
static constexpr Seconds StartingRunsFor{3e-3}, StartingLastsFor{0.05};
/// After this many, short lives are the workload, and must be traced.
static constexpr uint64_t ManyShortLives = 8;
/// Of the moving averages.
static constexpr double Memory = 4;

/// How much of the time that it was ready to run the thread had a processor.
/// The prior keeps a young thread's first wait from deciding it.
static double processorShare(const ThreadTimes &Times) {
  return (Times.Ran + LongestTick) / (Times.Ran + Times.Waited + LongestTick);
}

/// The kernel's figure lags for a thread that keeps running, and the threads
/// that came and went between two looks have none. So those that are found
/// running are taken to have run since the last look.
void WatchedThread::earnCredit(Seconds Gap) {
  static const bool KernelKeepsTimes =
      ThreadTimes::read(getpid()).Ran > Seconds();
  if (!KernelKeepsTimes) {
    Credit += IsRunning ? Gap : Seconds();
    return;
  }
  ThreadTimes Former = std::exchange(Times, ThreadTimes::read(Id));
  if (Times.Stints > Former.Stints && Times.Ran > Former.Ran) {
    Seconds Latest = (Times.Ran - Former.Ran) / (Times.Stints - Former.Stints);
    Stint = IsNew ? Latest : Stint + (Latest - Stint) / Memory;
  }
  Seconds Guess = IsBusy ? Gap * processorShare(Times) : Seconds();
  if (IsNew) {
    Credit = Guess;
    Credited = Times.Ran;
    return;
  }
  Seconds Reached =
      std::clamp(Credited + Guess, Times.Ran, Times.Ran + LongestTick);
  Credit += Reached - Credited;
  Credited = Reached;
}

void WatchedThread::observe(char State, Seconds Gap) {
  bool WasRunning = IsRunning;
  // A thread in a stop of ours was running until a moment ago.
  IsRunning = State == 'R' || (State == 't' && IsAttached);
  IsBusy = IsRunning && (WasRunning || IsNew);
  Seconds RanBefore = Times.Ran;
  earnCredit(Gap);
  IsNew = false;

  WasInTransfer = IsInTransfer;
  bool IsAsleep = State == 'S';
  if (IsAsleep && Times.Ran == RanBefore && (IsWaiting || IsInTransfer))
    return;
  std::optional<SystemCall> Call;
  if (IsAsleep && (IsAttached || Credit > Seconds()))
    Call = readSleepingCall(Id);
  IsWaiting = Call && isRestartable(*Call);
  HasSwappedMask = Call && swapsSignalMask(*Call);
  IsInTransfer = false;
  if (Call && !IsWaiting)
    noteTransfer();
}

void WatchedThread::noteTransfer() {
  IsInTransfer = true;
  LastTransfer = Clock::now();
}

void WatchedThread::notePeriods(double Periods) {
  // The bound keeps one long stall of a virtual processor from counting much.
  constexpr double MostPeriods = 16;
  MeanPeriods += (std::clamp(Periods, 1.0, MostPeriods) - MeanPeriods) / Memory;
}

SignalSet WatchedThread::usableSignals() const {
  // In place of a real-time signal that it cannot queue, the kernel sends
  // SIGIO, which is fatal.
  constexpr uint64_t AmpleRoom = 512;
  SignalSet Harmless =
      Status->QueueRoom >= AmpleRoom ? only(LibrarySignal) & Status->Caught : 0;
  for (int Signal : IgnoredAlarmSignals)
    Harmless |= only(Signal);
  return Harmless & ~(Status->Blocked | Swallowed);
}

/// One reading can mislead either way. The C library blocks all signals for a
/// moment to start a thread, and a thread that has just woken in epoll_pwait
/// still has that call's mask.
void WatchedThread::readMask() {
  if (HasSwappedMask)
    return;
  Status = ThreadStatus::read(Id);
  bool HasMovedOn = std::exchange(RanAtReading, Times.Ran) != Times.Ran;
  if (!usableSignals()) {
    TakesNoAlarm |= ++ReadingsWithoutSignal >= ReadingsToBeSure;
    Doubt = TakesNoAlarm ? ReadingsToBeSure : ReadingsToBeSure / 2;
    return;
  }
  InUse |= Status->Blocked;
  ReadingsWithoutSignal = 0;
  if (Doubt != 0 && HasMovedOn)
    --Doubt;
  TakesNoAlarm &= Doubt != 0;
}

int WatchedThread::chooseSignal() {
  readMask();
  if (Doubt != 0)
    return 0;
  SignalSet Usable = usableSignals();
  for (int Signal : IgnoredAlarmSignals)
    if (Usable & ~(Status->Caught | InUse) & only(Signal))
      return Signal;
  // The handler runs only if the recorder dies just as the alarm goes off.
  // SIGWINCH comes first here, as ours could merge with a SIGURG that Go's
  // runtime sends to the same thread.
  for (int Signal : {SIGWINCH, SIGURG, LibrarySignal})
    if (Usable & only(Signal))
      return Signal;
  return 0;
}

int WatchedThread::blockedAlarm() const {
  for (int Signal : AlarmSignals)
    if (Status && Status->Pending & Status->Blocked & only(Signal))
      return Signal;
  return 0;
}

bool WatchedThread::isStarting() const {
  return Times.Ran < StartingRunsFor &&
         Clock::now() - FirstSeen < StartingLastsFor;
}

bool WatchedThread::isApproachable(bool HasAlarms) {
  if (IsAttached || Credit <= Seconds() || (!IsRunning && !IsWaiting))
    return false;
  if (GetsIgnoredSignals) {
    // A restarted wait would also begin its timeout again.
    bool Transfers =
        LastTransfer && Clock::now() - *LastTransfer < TransfersRememberedFor;
    if (Transfers || !IsRunning)
      return false;
  }
  if (!HasAlarms)
    return IsRunning && !WasInTransfer;
  if (!Status || Doubt != 0 || isStarting())
    readMask();
  if (takesNoAlarm())
    return IsRunning;
  return Status && Doubt == 0;
}

void ThreadPicker::scan(Seconds Gap) {
  auto Former = std::exchange(Threads, {});
  size_t Running = 0;
  pid_t Busy = 0;
  for (ThreadId Found : Tree.scan()) {
    std::shared_ptr<WatchedThread> Thread = std::move(Former[Found.Thread]);
    if (!Thread)
      Thread = std::make_shared<WatchedThread>(Found.Thread);
    Thread->observe(Found.State, Gap);
    Running += Thread->isRunning();
    if (Thread->isBusy())
      Busy = Found.Thread;
    Threads[Found.Thread] = std::move(Thread);
  }
  for (const auto &[Id, Ended] : Former)
    ShortLives += Ended && Ended->isStarting();
  OnlyBusy = Running == 1 ? Busy : 0;
}

std::vector<Pick> ThreadPicker::draw(unsigned Count, std::mt19937_64 &Random) {
  std::vector<Pick> Entrants;
  Seconds Total{};
  for (auto &[Id, Thread] : Threads) {
    bool SparesStart = HasAlarms && ShortLives < ManyShortLives;
    if (Thread->isApproachable(HasAlarms) &&
        !(SparesStart && Thread->isStarting())) {
      Total += Thread->Credit;
      Entrants.push_back({Thread});
    }
  }

  // Systematic sampling: the credits lie end to end, and evenly spaced points
  // from a random start pick the winners.
  Seconds Spacing = Total / Count;
  Seconds Point = Spacing * std::uniform_real_distribution()(Random);
  Seconds End{};
  for (Pick &Entrant : Entrants) {
    End += std::exchange(Entrant.Thread->Credit, {});
    for (; Point < End; Point += Spacing)
      Entrant.Weight += Spacing;
  }
  erase_if(Entrants,
           [](const Pick &Entrant) { return Entrant.Weight == Seconds(); });
  return Entrants;
}

} // namespace hotweave
