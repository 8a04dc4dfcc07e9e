#include "profile/record/trace/Visit.h"
#include <cmath>

namespace hotweave {

/// A lap gets a hold of its own, since the burst may have used up its pause.
static constexpr Seconds BeforeLap{20e-6};
/// A lap in a slow loop fetches a page every few instructions.
static constexpr Seconds LongestLapPause{3e-3};
/// About what it takes to set a breakpoint, and again to serve it.
static constexpr Seconds StopCost{30e-6};
/// The first leaves room for a system call that does much work. The second is
/// for a missed stop, to which the thread may never come back.
static constexpr Seconds StraysAfter{3e-3}, ComesBackWithin{0.5e-3};
static constexpr unsigned MostRetries = 32;

perf_event_attr Visit::startAfter(const Pick &Picked) {
  Period = Picked.Countdown;
  SpansStint = Picked.SpansStint;
  return timerEvent(Period);
}

bool Visit::accept(const ThreadSample &Taken, Ledger &Threads) {
  if (Next == LapEnd) {
    if (std::optional<Seconds> Speed = Timing->finish(
            Taken.State.stateHash(), Awaited.elapsedUntil(Taken)))
      Rules.Speeds.noteLap(*Work->loop(), *Speed);
    return false;
  }
  if (Next != Start)
    return true;
  // A timer that expires in the kernel goes round again. Its sample would then
  // favour the code just after system calls, unless the period is long enough
  // to land anywhere in the thread's work.
  constexpr double Rounding = 0.1;
  double Expiry = std::max(
      std::floor(Awaited.elapsedUntil(Taken) / Period + Rounding), 1.0);
  if (!SpansStint)
    return Expiry == 1;
  Weight *= Threads.noteExpiry(Taken.Thread, Expiry);
  return true;
}

Seconds Visit::patience() const {
  if (Next == CatchingUp && Work->hasMissedStop())
    return ComesBackWithin;
  // Each processor's timer counts only the time spent there.
  constexpr double MostPeriods = 8;
  return StraysAfter + (Next == Start ? MostPeriods * Period : Seconds());
}

std::optional<perf_event_attr> Visit::proceed(const Hold &Held) {
  if (Next == LapStart)
    return startLap(Held);
  if (Next == Start) {
    Work.emplace(Rules, Weight.count(), Seed);
    FirstMap = Held.Map.shared_from_this();
    FirstAddress = Held.Taken.State.position().Address;
  }
  return advanceBurst(Held);
}

static Clock::time_point afterSample(const Hold &Held, Seconds Length) {
  return Held.Taken.Time + std::chrono::duration_cast<Clock::duration>(Length);
}

/// A thread's stops come microseconds apart, so one request would feel them
/// all. That is why they share an allowance.
std::optional<perf_event_attr> Visit::advanceBurst(const Hold &Held) {
  std::optional<Burst::Stop> Stop = Work->advance(
      *Held.Bench.Processor, Held.Map, Held.Taken.State, Held.ThreadPointer,
      afterSample(Held, Held.Allowance - HeldFor));
  HeldFor += Clock::now() - Held.Taken.Time + StopCost;
  if (Stop && HeldFor + StopCost < Held.Allowance) {
    Next = CatchingUp;
    return breakpointEvent(Stop->Address, Stop->Arrivals);
  }
  if (Stop)
    Work->cutShort();
  if (!Work->loop() || !Held.MayTimeLoop ||
      !Rules.Speeds.wantsLap(*Work->loop()))
    return std::nullopt;
  Next = LapStart;
  return timerEvent(BeforeLap);
}

std::optional<perf_event_attr> Visit::startLap(const Hold &Held) {
  Simulator &Processor = *Held.Bench.Processor;
  if (!Processor.load(Held.Taken.State, Held.ThreadPointer))
    return std::nullopt;
  Timing.emplace(Processor, Held.Map, Work->landmark(),
                 afterSample(Held, std::min(Held.Allowance, LongestLapPause)));
  Next = LapEnd;
  return timerEvent(Lap::Length);
}

bool Visit::noteLateTrap() {
  if (Next == CatchingUp)
    Work->missStop();
  return Next != LapEnd;
}

std::optional<perf_event_attr> Visit::retry() {
  if (Next == Start || ++Retries > MostRetries)
    return std::nullopt;
  if (Next == CatchingUp) {
    Burst::Stop Again = Work->missStop();
    return breakpointEvent(Again.Address, Again.Arrivals);
  }
  return timerEvent(BeforeLap);
}

void Visit::giveUp() {
  WasGivenUp = true;
  if (Next == CatchingUp)
    Work->cutShort();
}

Seconds Visit::finish(Tally &Counts) {
  if (!Work)
    return WasGivenUp ? Weight : Seconds();
  Seconds Left(Work->addTo(Counts));
  Left = std::min(Left, Weight);
  Counts.noteTime(*FirstMap, FirstAddress, (Weight - Left).count());
  return Left;
}

} // namespace hotweave
