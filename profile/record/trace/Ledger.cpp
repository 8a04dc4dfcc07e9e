#include "profile/record/trace/Ledger.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace hotweave {

/// Bounds on how long it takes from a sample to the preemption that it causes.
static constexpr Seconds QuickPreemption{10e-6}, SlowestPreemption{200e-6};
/// An ended thread is remembered for the records that follow its end. Any other
/// is forgotten after a long silence, in case its end was lost.
static constexpr Seconds EndedKeptFor{0.1}, SilentKeptFor{60};
/// The facts of each process hold two descriptors.
static constexpr size_t MostProcesses = 1024;
/// Keeps one long stall of a virtual processor from counting much.
static constexpr double MostExpiries = 16;

/// Threads for each processor.
static constexpr double CrowdedQueue = 8;

/// perf's timers go no faster.
static constexpr Seconds ShortestPeriod{10e-6};
/// Longer than the switch to a thread, which its timer counts too.
static constexpr Seconds ShortestIfAwake{40e-6};
static constexpr Seconds NarrowestSpread{20e-6};
static constexpr Seconds WidestSpreadIfAwake{200e-6}, WidestSpread{0.02};

/// An exponential moving average, which starts at its first value.
template <typename Number> static void updateMean(Number &Mean, Number Value) {
  constexpr double Memory = 8;
  Mean += (Value - Mean) / (Mean == Number() ? 1 : Memory);
}

const Ledger::WatchedThread *Ledger::find(pid_t Thread) const {
  auto Found = Threads.find(Thread);
  return Found == Threads.end() ? nullptr : &Found->second;
}

void Ledger::noteCpu(WatchedThread &Thread, size_t Cpu) {
  if (Thread.Switches == 0)
    Thread.Cpus.fill(Cpu);
  Thread.Cpus[Thread.Switches++ % Thread.Cpus.size()] = Cpu;
}

void Ledger::countRun(Processor &Where, Clock::time_point Until) {
  if (Where.Running == 0 || Until <= Where.Counted)
    return;
  WatchedThread &Thread = Threads[Where.Running];
  Seconds Length = Until - Where.Counted;
  Thread.Ran += Length;
  if (!LastCensus)
    Thread.Credit += Length;
  RanInRound += Length;
  Thread.RanAtRoundEnd |= Where.Counted <= RoundEnd && RoundEnd <= Until;
  Thread.LastRecord = std::max(Thread.LastRecord, Until);
  Where.Counted = Until;
}

void Ledger::noteSwitchIn(size_t Cpu, WatchedThread &Thread,
                          const RingRecord &Record) {
  Processors[Cpu].Running = Record.Thread;
  Processors[Cpu].Counted = Record.Time;
  Thread.LastSwitchIn = std::max(Thread.LastSwitchIn, Record.Time);
  noteCpu(Thread, Cpu);
}

/// A thread that is switched out much later than usual after its sample was not
/// preempted by the wake-up, and has run on. What is usual depends on the
/// machine, so a running estimate steps towards the median.
bool Ledger::isPrompt(Seconds Delay) {
  constexpr double Step = 1.05, Tolerance = 2.5;
  if (Delay > SlowestPreemption)
    return false;
  UsualDelay *= Delay > UsualDelay ? Step : 1 / Step;
  UsualDelay = std::max(UsualDelay, QuickPreemption);
  return Delay < Tolerance * UsualDelay;
}

void Ledger::noteSwitchOut(Processor &Where, WatchedThread &Thread,
                           const RingRecord &Record) {
  if (Record.What == RingRecord::Preempted && !Where.Samples.empty()) {
    ThreadSample &Last = Where.Samples.back();
    Last.WasPreempted |=
        Where.Running == Last.Thread && isPrompt(Record.Time - Last.Time);
  }
  if (Where.Running == 0)
    return;
  countRun(Where, Record.Time);
  Where.Running = 0;
  if (Record.What != RingRecord::WentToSleep || LastCensus)
    return;
  updateMean(Thread.Stint,
             Thread.Ran - std::exchange(Thread.RanAtSleep, Thread.Ran));
}

void Ledger::note(size_t Cpu, const RingRecord &Record) {
  Processor &Where = Processors[Cpu];
  if (Record.What == RingRecord::Overflowed) {
    LastOverflow = Record.Time;
    Where.Running = 0;
    Processes.clear();
    return;
  }
  // A thread that has just gone has no ID any more.
  if (Record.Thread <= 0) {
    Where.Running = 0;
    return;
  }
  WatchedThread &Thread = Threads[Record.Thread];
  Thread.Process = Record.Process;
  if (Record.Time >= Thread.LastRecord) {
    Thread.LastRecord = Record.Time;
    Thread.IsAsleep = Record.What == RingRecord::WentToSleep;
  }
  switch (Record.What) {
  case RingRecord::Sampled:
    if (Where.Running != Record.Thread)
      noteSwitchIn(Cpu, Thread, Record);
    Where.Samples.push_back(*Record.Taken);
    break;
  case RingRecord::SwitchedIn:
    noteSwitchIn(Cpu, Thread, Record);
    break;
  case RingRecord::Started:
    Thread.IsNew = !LastCensus;
    break;
  case RingRecord::CodeChanged:
    Processes.erase(Record.Process);
    break;
  case RingRecord::Ended:
    Thread.HasEnded = true;
    if (Record.Thread == Record.Process)
      Processes.erase(Record.Process);
    else if (auto Facts = Processes.lookup(Record.Process))
      Facts->ThreadPointers.erase(Record.Thread);
    [[fallthrough]];
  default:
    noteSwitchOut(Where, Thread, Record);
  }
}

void Ledger::noteCensus(ArrayRef<CensusEntry> Entries, Clock::time_point Now) {
  std::optional<Clock::time_point> Before = std::exchange(LastCensus, Now);
  // The first census comes in parts, each of which repeats the earlier ones.
  bool HasRates =
      Before && (Entries.empty() || Entries.front().Time >= *Before);
  double Awake =
      count_if(Entries, [](const CensusEntry &Next) { return Next.IsAwake; });
  double AwakeRate =
      Processors.size() / std::max<double>(Awake, Processors.size());
  for (WatchedThread &Thread : make_second_range(Threads)) {
    Thread.HasEnded = true;
    Thread.Rate = 0;
  }
  for (const CensusEntry &Entry : Entries) {
    WatchedThread &Thread = Threads[Entry.Thread];
    std::optional<CensusEntry> Former = std::exchange(Thread.Counted, Entry);
    Thread.Process = Entry.Process;
    Thread.LastRecord = Now;
    Thread.IsAsleep = !Entry.IsAwake;
    Thread.HasEnded = false;
    noteCpu(Thread, Entry.Cpu);
    double Guess = Entry.IsAwake ? AwakeRate : 0;
    if (!HasRates || Entry.Stints == 0) {
      Thread.Rate = Guess;
    } else if (!Former || Entry.Ran < Former->Ran) {
      // A new thread stands in for those that came and went, as in endRound.
      Thread.Credit = Guess * (Now - *Before);
    } else {
      Thread.Rate = (Entry.Ran - Former->Ran) / (Entry.Time - Former->Time);
      if (Entry.Stints > Former->Stints)
        updateMean(Thread.Stint,
                   (Entry.Ran - Former->Ran) / (Entry.Stints - Former->Stints));
    }
  }
  shareRatesAmongAwake(Entries);
}

/// With more threads awake than processors, those that ran since the last
/// census are at the back of the queue. The others are as likely to run next.
void Ledger::shareRatesAmongAwake(ArrayRef<CensusEntry> Entries) {
  double Sum = 0, Awake = 0;
  for (const CensusEntry &Entry : Entries) {
    Sum += Entry.IsAwake ? Threads[Entry.Thread].Rate : 0;
    Awake += Entry.IsAwake;
  }
  if (Awake <= CrowdedQueue * Processors.size())
    return;
  for (const CensusEntry &Entry : Entries)
    if (Entry.IsAwake)
      Threads[Entry.Thread].Rate = Sum / Awake;
}

void Ledger::forgetCurrentState(pid_t Process, pid_t Thread) {
  factsOf(Process)->ThreadPointers.erase(Thread);
  for (Processor &Where : Processors)
    if (Where.Running == Thread)
      Where.Running = 0;
}

bool Ledger::isStill(const ThreadSample &Taken) const {
  const WatchedThread *Thread = find(Taken.Thread);
  return Taken.WasPreempted && Thread && Thread->LastSwitchIn <= Taken.Time &&
         LastOverflow < Taken.Time;
}

bool Ledger::isAlive(pid_t Thread) const {
  const WatchedThread *Found = find(Thread);
  return Found && !Found->HasEnded;
}

bool Ledger::isAnyAwake() const {
  return any_of(make_second_range(Threads), [](const WatchedThread &Thread) {
    return !Thread.IsAsleep && !Thread.HasEnded;
  });
}

Seconds Ledger::ran(pid_t Thread) const {
  const WatchedThread *Found = find(Thread);
  return Found ? Found->Ran : Seconds();
}

SmallVector<size_t> Ledger::recentCpus(pid_t Thread) const {
  SmallVector<size_t> Distinct;
  if (const WatchedThread *Found = find(Thread))
    for (size_t Cpu : Found->Cpus)
      if (!is_contained(Distinct, Cpu))
        Distinct.push_back(Cpu);
  return Distinct;
}

std::shared_ptr<ProcessFacts> Ledger::factsOf(pid_t Process) {
  if (Processes.size() > MostProcesses)
    Processes.clear();
  std::shared_ptr<ProcessFacts> &Facts = Processes[Process];
  if (!Facts)
    Facts = std::make_shared<ProcessFacts>();
  return Facts;
}

void Ledger::owe(pid_t Thread, Seconds Weight) {
  if (auto Found = Threads.find(Thread); Found != Threads.end())
    Found->second.Owed = std::max(Found->second.Owed + Weight, Seconds());
}

Seconds Ledger::owed(pid_t Thread) const {
  const WatchedThread *Found = find(Thread);
  return Found ? Found->Owed : Seconds();
}

double Ledger::noteExpiry(pid_t Thread, double Nth) {
  double &Mean = Threads[Thread].MeanExpiries;
  updateMean(Mean, std::min(Nth, MostExpiries));
  return 1 / Mean;
}

void Ledger::beginRound(Clock::time_point Start, Clock::time_point End) {
  RoundStart = Start;
  RoundEnd = End;
}

Seconds Ledger::endRound(Clock::time_point Now) {
  for (Processor &Where : Processors)
    countRun(Where, Now);
  for (auto Next = Threads.begin(); Next != Threads.end();) {
    WatchedThread &Thread = Next->second;
    // Threads that came and went within the round can get no burst. To stand in
    // for them, a new thread that was running at its end is taken to have run
    // throughout. That is right on average, since the end was a random moment.
    if (std::exchange(Thread.IsNew, false))
      Thread.Credit = Thread.RanAtRoundEnd ? Now - RoundStart : Seconds();
    Thread.RanAtRoundEnd = false;
    Thread.Credit += Thread.Rate * (Now - RoundStart);
    bool IsStale = Now - Thread.LastRecord >
                   (Thread.HasEnded ? EndedKeptFor : SilentKeptFor);
    Next = IsStale ? Threads.erase(Next) : std::next(Next);
  }
  return std::exchange(RanInRound, {});
}

std::optional<Pick> Ledger::draw(function_ref<bool(pid_t)> Eligible,
                                 std::mt19937_64 &Random) {
  std::uniform_real_distribution<double> Chance;
  Pick Result;
  const WatchedThread *Winner = nullptr;
  // Weighted reservoir sampling, with a reservoir of one.
  for (auto &[Id, Thread] : Threads) {
    Seconds Stake = Thread.Credit + Thread.Owed;
    if (Stake <= Seconds() || Thread.HasEnded || !Eligible(Id))
      continue;
    Thread.Credit = Thread.Owed = {};
    Result.Weight += Stake;
    if (Result.Weight * Chance(Random) <= Stake) {
      Result.Thread = Id;
      Winner = &Thread;
    }
  }
  if (!Winner)
    return std::nullopt;
  // A thread that is awake is at a random point of its work already. A sleeping
  // one is at the start, so its countdown must spread over all that it does.
  Seconds Spread = Winner->IsAsleep ? std::clamp(2 * Winner->Stint,
                                                 NarrowestSpread, WidestSpread)
                                    : WidestSpreadIfAwake;
  Result.Process = Winner->Process;
  Result.Countdown = (Winner->IsAsleep ? ShortestPeriod : ShortestIfAwake) +
                     Spread * Chance(Random);
  Result.SpansStint =
      Winner->Stint > Seconds() &&
      Winner->Stint < std::max(Result.Countdown, ShortestIfAwake);
  return Result;
}

void Ledger::cancelDraw() {
  for (WatchedThread &Thread : make_second_range(Threads))
    Thread.Credit = {};
}

} // namespace hotweave
