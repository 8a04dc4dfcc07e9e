#include "profile/record/trace/Tracer.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hotweave {

/// As many bursts can be simulated at once. One whose watcher has lost its
/// processor then does not hold up the others.
static constexpr size_t Workbenches = 4;
/// How often the main thread reviews things while a ticker runs.
static constexpr Seconds TickerRound{5e-3};
static constexpr Seconds LongestRound{3600};
static constexpr Seconds ShortestRound{100e-6}, ShortestRoundIfAsleep{500e-6};
/// A ticker is used while a gap spans at most this many of its ticks, each of
/// which costs a wake-up.
static constexpr double MostTicksPerGap[] = {6, 16};
/// Keeps the choice of ticker from flipping back and forth.
static constexpr double Hysteresis = 1.4;
static constexpr double RoundsRemembered = 8;
static constexpr double LeastShare = 0.05, MostlyAsleep = 0.2;
/// In running processes, this part of the overhead goes to censuses.
static constexpr double CensusShare = 0.15;
/// A trap is removed from a thread that has not come to it in this time.
static constexpr Seconds LongestWait{10};
/// Below this share of holds, the scheduler is hindering the recording.
static constexpr double FewHolds = 0.02;

static TraceSettings forPauses(TraceSettings Settings, const Workload &Work) {
  if (Work.isAttached())
    Settings.Overhead *= 1 - CensusShare;
  return Settings;
}

Tracer::Tracer(Workload &Work, BinaryList Files, const TraceSettings &Settings)
    : Work(Work), Rules(Settings.MaxPause), Maps(Files),
      Pace(forPauses(Settings, Work)),
      Random(Settings.Seed ? *Settings.Seed : std::random_device()()) {}

Error Tracer::prepare() {
  while (Benches.size() < Workbenches) {
    Workbench &Next = *Benches.emplace_back(std::make_unique<Workbench>());
    if (Error Cause = Simulator::create(Next.Memory).moveInto(Next.Processor))
      return Cause;
  }
  // Identifying a server's files now keeps that work out of the pauses.
  if (Work.isAttached())
    for (pid_t Process : Work.Cgroup.empty() ? Work.processes()
                                             : processesInCgroup(Work.Cgroup))
      Maps.read(Process);
  if (Error Cause = Events.open(Work, chooseTicker()))
    return Cause;
  Threads.emplace(Events.rings().size());
  Guard Held(Lock);
  return Holders.start(Events.rings(), [this](size_t Cpu) { serve(Cpu); });
}

Expected<Recording> Tracer::run() {
  if (Error Cause = prepare())
    return Cause;
  if (Error Cause = Work.release())
    return Cause;
  runRounds();
  Holders.stop();
  Events.switchTicker(std::nullopt);

  Guard Held(Lock);
  for (auto &[Thread, Current] : std::exchange(Waiting, decltype(Waiting)()))
    finish(Thread, std::move(Current), Held);
  Recording Result = Counts.finish(Maps);
  addMessages(Result);
  return Result;
}

void Tracer::runRounds() {
  std::optional<RealTimePriority> Priority;
  std::optional<Census> Population;
  if (Work.isAttached()) {
    // Each burst needs a draw, and among a thousand busy threads an ordinary
    // one would make only a few draws a second. The census inherits this.
    Priority.emplace();
    Population.emplace(Work, [this](std::vector<CensusEntry> Entries) {
      return noteCensus(std::move(Entries));
    });
  }
  while (!Work.isOver())
    runRound();
}

EventSet::TickerChoice Tracer::chooseTicker() const {
  // A program that mostly sleeps would get few ticks.
  if (isOutOfBudget() || AwakeShare < MostlyAsleep)
    return std::nullopt;
  for (auto [Choice, Period] : enumerate(EventSet::TickerPeriods)) {
    double Leeway = Events.ticker() == Choice ? Hysteresis : 1;
    if (Pace.gap() * tickRate() <= Period * MostTicksPerGap[Choice] * Leeway)
      return Choice;
  }
  return std::nullopt;
}

void Tracer::measureLoad(Seconds Ran, Seconds Unpaused) {
  auto Update = [](double &Mean, double Value) {
    Mean += (std::max(Value, LeastShare) - Mean) / RoundsRemembered;
  };
  Update(AwakeShare, Threads->isAnyAwake());
  // Waiting for a processor counts as running. Otherwise a crowded machine
  // would give far more time to the recorder than to the program.
  double Busy =
      Ran / std::max({Unpaused, Ran / Events.rings().size(), ShortestRound});
  Update(Parallelism, std::max(Busy, AwakeShare));
  Seconds Ticked = std::exchange(TickedInRound, {});
  if (Events.ticker() && Ran > EventSet::TickerPeriods[*Events.ticker()])
    Update(UserShare, std::min(Ticked / Ran, 1.0));
}

double Tracer::noteCensus(std::vector<CensusEntry> Entries) {
  RingList Rings = Events.rings();
  for (CensusEntry &Entry : Entries)
    Entry.Cpu = partition_point(
                    Rings.drop_back(),
                    [&](const auto &Next) { return Next->cpu() < Entry.Cpu; }) -
                Rings.begin();
  Guard Held(Lock);
  Threads->noteCensus(Entries, Clock::now());
  return std::min(Pace.allowedShare(), 1.0) * CensusShare / (1 - CensusShare);
}

void Tracer::runRound() {
  Guard Held(Lock);
  Seconds Shortest =
      AwakeShare < MostlyAsleep ? ShortestRoundIfAsleep : ShortestRound;
  Seconds Gap = Events.ticker()
                    ? TickerRound
                    : std::clamp(Pace.gap(), Shortest, LongestRound);
  Seconds Length = Gap * std::uniform_real_distribution(0.5, 1.5)(Random);
  Clock::time_point Start = Clock::now();
  Clock::time_point End =
      Start + std::chrono::duration_cast<Clock::duration>(Length);
  Threads->beginRound(Start, End);
  Seconds SpentBefore = Pace.spent();
  Held.unlock();
  while (Clock::now() < End && !Work.isOver()) {
    Work.await(End - Clock::now());
    Work.reapChildren();
  }
  Held.lock();

  drainRings();
  Clock::time_point Now = Clock::now();
  measureLoad(Threads->endRound(Now),
              Now - Start - (Pace.spent() - SpentBefore));
  endStrayVisits(Held);
  auto IsFree = [&](pid_t Thread) { return !Waiting.contains(Thread); };
  if (Events.ticker() || isOutOfBudget() ||
      Waiting.size() >= Events.mostTraps())
    Threads->cancelDraw();
  else if (std::optional<Pick> Picked = Threads->draw(IsFree, Random))
    aim(*Picked, Length, Held);

  EventSet::TickerChoice Next = chooseTicker();
  Held.unlock();
  if (Events.hasTickers())
    Events.switchTicker(Next);
}

void Tracer::aim(const Pick &Picked, Seconds Gap, Guard &Held) {
  Seconds Before = ownProcessorTime();
  if (Work.isAttached())
    Threads->forgetCurrentState(Picked.Process, Picked.Thread);
  std::shared_ptr<ProcessFacts> Facts = Threads->factsOf(Picked.Process);
  // Nothing reports new code in a running process between visits.
  std::shared_ptr<const CodeMap> Map = Facts->Map;
  Held.unlock();
  bool ReadsAgain =
      Work.isAttached() && Map && Map->mayBeOutdated(Picked.Thread);
  Held.lock();
  Map = mapOf(Picked.Thread, *Facts, Held, ReadsAgain);
  if (!Map)
    return Threads->owe(Picked.Thread, Picked.Weight);
  if (Map->Ranges.empty()) {
    Counts.noteTime(*Map, 0, Picked.Weight.count());
    return Pace.noteTurnElsewhere(Gap);
  }

  auto Current = std::make_unique<Visit>(Rules, Picked.Weight, Gap, Random());
  if (Work.isAttached()) {
    Held.unlock();
    Current->Following =
        Events.follow(Picked.Thread, /*WithDescendants=*/false);
    Held.lock();
    if (Current->Following.empty())
      return noteTrapFailure(errno);
  }
  // On a busy machine this work takes a processor from the program too.
  Current->Preparation = ownProcessorTime() - Before;
  perf_event_attr Timer = Current->startAfter(Picked);
  setTrap(Picked.Thread, std::move(Current), Timer, nullptr, Held);
}

void Tracer::endStrayVisits(Guard &Held) {
  std::vector<std::pair<pid_t, std::unique_ptr<Visit>>> Ended;
  Clock::time_point Now = Clock::now();
  for (auto &[Thread, Current] : Waiting) {
    bool HasStrayed =
        Threads->ran(Thread) - Current->RanWhenSet > Current->patience();
    // A countdown that ran out in the kernel leaves nothing owed.
    if (HasStrayed && Current->hasBurst()) {
      Current->giveUp();
      Threads->owe(Thread, Current->Ticked);
    }
    if (HasStrayed || !Threads->isAlive(Thread) ||
        Now - Current->SetAt > LongestWait)
      Ended.emplace_back(Thread, std::move(Current));
  }
  for (pid_t Thread : make_first_range(Ended))
    Waiting.erase(Thread);
  for (auto &[Thread, Current] : Ended)
    finish(Thread, std::move(Current), Held);
}

void Tracer::drainRings() {
  for (auto [Cpu, Next] : enumerate(Events.rings()))
    Next->drain([&, Cpu = Cpu](const RingRecord &Record) {
      Threads->note(Cpu, Record);
    });
}

/// Null if another thread is busy reading a map. Waiting for it would let a
/// held thread run on.
std::shared_ptr<const CodeMap> Tracer::mapOf(pid_t Thread, ProcessFacts &Facts,
                                             Guard &Held, bool ReadsAgain) {
  if (Facts.Map && !ReadsAgain)
    return Facts.Map;
  std::unique_lock Reading(MapsLock, std::try_to_lock);
  if (!Reading)
    return nullptr;
  Held.unlock();
  std::shared_ptr<const CodeMap> Map = Maps.read(Thread);
  Reading.unlock();
  Held.lock();
  // A thread that has just ended shows no code, though its process has some.
  if (!Map->Loaded.empty())
    Facts.Map = Map;
  return Map;
}

void Tracer::noteTrapFailure(int Errno) {
  // The thread may have ended, or changed its user.
  if (Errno != ESRCH && !isForbidden(Errno))
    TrapFailure = Errno;
}

void Tracer::setTrap(pid_t Thread, std::unique_ptr<Visit> Current,
                     const perf_event_attr &Event, const ThreadSample *HeldAt,
                     Guard &Held) {
  SmallVector<const Ring *> Outputs;
  // A thread that waits long for a processor is often moved to another.
  if (Work.isAttached() && !Current->hasBurst())
    append_range(Outputs,
                 make_pointer_range(make_pointee_range(Events.rings())));
  else
    for (size_t Cpu : Threads->recentCpus(Thread))
      Outputs.push_back(Events.rings()[Cpu].get());
  Held.unlock();
  int Failure = Current->Awaited.open(Event, Thread, Outputs) ? 0 : errno;
  Held.lock();
  if (Failure != 0)
    noteTrapFailure(Failure);
  if (Failure != 0 || Waiting.contains(Thread) ||
      Waiting.size() >= Events.mostTraps())
    return giveUp(Thread, std::move(Current), Held);

  // It is armed under the lock, so that its sample finds the visit waiting.
  Current->Awaited.arm();
  drainRings();
  if (HeldAt && !Threads->isStill(*HeldAt) && !Current->noteLateTrap())
    return giveUp(Thread, std::move(Current), Held);
  Current->SetAt = Clock::now();
  Current->RanWhenSet = Threads->ran(Thread);
  Current->Ticked = {};
  Waiting[Thread] = std::move(Current);
}

void Tracer::finish(pid_t Thread, std::unique_ptr<Visit> Current, Guard &Held) {
  Threads->owe(Thread, Current->finish(Counts));
  Bursts += Current->hasBurst();
  BurstInstructions += Current->burstInstructions();
  LapInstructions += Current->lapInstructions();
  Pace.notePause(Current->Preparation);
  Pace.noteTurn(Current->Gap);
  // Closing its events is slow enough to do without the lock.
  Held.unlock();
  Current.reset();
  Held.lock();
}

void Tracer::giveUp(pid_t Thread, std::unique_ptr<Visit> Current, Guard &Held) {
  Current->giveUp();
  finish(Thread, std::move(Current), Held);
}

void Tracer::addMessages(Recording &Result) const {
  Result.Notes.push_back(
      formatv("traced {0} instructions in {1} bursts; pauses took {2:F2} s in "
              "all, the longest {3:F1} ms",
              BurstInstructions, Bursts, Pace.spent().count(),
              Pace.longestPause().count() * 1000));
  if (size_t Slow = Rules.Speeds.slowLoops())
    Result.Notes.push_back(
        formatv("bursts start by time, a bias towards slow phases of the "
                "program; it was measured and corrected for slow loops ({0})",
                Slow));

  std::vector<std::string> &Warnings = Result.Warnings;
  if (Pace.isStarved())
    Warnings.emplace_back(
        "the budget for pauses ran low, so the end of the run was traced "
        "thinly; recording longer will help only with a larger --budget");
  if (TrapFailure != 0)
    Warnings.push_back("some bursts were lost or cut short, as a timer or a "
                       "breakpoint could not be set: " +
                       sys::StrError(TrapFailure));
  if (RanOutOfReach)
    Warnings.emplace_back(
        "the program ran on processors that the recorder's cpuset excludes, "
        "and was not traced there");
  else if (Holds + 1 < FewHolds * MissedHolds)
    Warnings.push_back(formatv(
        "the scheduler let the recorder hold a thread for only {0} of {1} "
        "samples; {2}",
        Holds, Holds + MissedHolds,
        Holders.isRealTime()
            ? "threads with real-time priority cannot be traced"
            : "it needs a priority no lower than the program's, and is surest "
              "as root or with 'ulimit -r 1'"));
}

} // namespace hotweave
