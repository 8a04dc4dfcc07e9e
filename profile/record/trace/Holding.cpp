// The watchers' part of the Tracer: what happens between a sample and the
// moment when its thread gets the processor back.

#include "profile/record/trace/Tracer.h"

using namespace llvm;

namespace hotweave {

/// What a wake-up costs the sampled thread, beside the watcher's own time.
static constexpr Seconds WakeCost{5e-6};
/// The part of a pause that is left for simulating.
static constexpr double SimulatedShare = 0.8;
static constexpr Seconds ShortestUsefulPause{40e-6};
/// Time that is owed to a thread is spread over this many bursts, since one
/// very heavy burst would add much noise.
static constexpr double Instalments = 4;

bool Tracer::isOutOfBudget() const {
  return Pace.allowedPause() < ShortestUsefulPause;
}

void Tracer::serve(size_t Cpu) {
  // Counting from the end of the last call includes the cost of waking.
  static thread_local Seconds Charged = ownProcessorTime();
  Guard Held(Lock);
  drainRings();
  for (const ThreadSample &Taken : Threads->takeSamples(Cpu)) {
    RanOutOfReach |= !Holders.reaches(Cpu);
    if (std::optional<Seconds> Period = Events.tickPeriodOf(Taken))
      takeTick(Taken, *Period, Held);
    else
      takeTrap(Taken, Held);
  }
  Seconds Before = std::exchange(Charged, ownProcessorTime());
  Pace.notePause(Charged - Before + WakeCost);
}

void Tracer::takeTick(const ThreadSample &Tick, Seconds Period, Guard &Held) {
  TickedInRound += Period;
  // A tick during a visit does not count, since the visit slows its thread.
  if (auto Found = Waiting.find(Tick.Thread); Found != Waiting.end()) {
    Found->second->Ticked += Period;
    if (Found->second->Ticked < Found->second->patience())
      return;
    std::unique_ptr<Visit> Strayed = std::move(Found->second);
    Waiting.erase(Found);
    Threads->owe(Tick.Thread, Strayed->Ticked);
    return giveUp(Tick.Thread, std::move(Strayed), Held);
  }
  if (isOutOfBudget())
    return;

  // One tick in each gap becomes a turn, and stands for the whole gap.
  Seconds Gap = std::max(Pace.gap() * tickRate(), Period);
  UntilTurn -= Period / Gap;
  if (UntilTurn <= 0 || Gap == Period) {
    UntilTurn =
        Gap == Period
            ? 0
            : UntilTurn + std::uniform_real_distribution(0.5, 1.5)(Random);
    Threads->owe(Tick.Thread, Gap);
  }
  // A turn that was missed is made up for at the thread's next tick.
  Seconds Owed = Threads->owed(Tick.Thread);
  if (Owed < Gap / 2)
    return;
  if (!Threads->isStill(Tick) || Benches.empty()) {
    ++MissedHolds;
    return;
  }
  Seconds Weight = Owed < 2 * Gap ? Owed : std::max(Gap, Owed / Instalments);
  Threads->owe(Tick.Thread, -Weight);
  hold(Tick,
       std::make_unique<Visit>(Rules, Weight, Weight / tickRate(), Random()),
       Held);
}

void Tracer::takeTrap(const ThreadSample &Taken, Guard &Held) {
  auto Found = Waiting.find(Taken.Thread);
  if (Found == Waiting.end() || !Found->second->Awaited.took(Taken))
    return;
  std::unique_ptr<Visit> Current = std::move(Found->second);
  Waiting.erase(Found);
  if (!Current->accept(Taken, *Threads))
    finish(Taken.Thread, std::move(Current), Held);
  else
    hold(Taken, std::move(Current), Held);
}

/// Points \p Memory at the sampled thread. Returns false if its stack differs
/// from the sample's, which shows that it ran on just before it was preempted.
bool Tracer::attachMemory(MemoryImage &Memory, const CodeMap &Map,
                          const ThreadSample &Taken) {
  Memory.reset([this, &Map, &Taken](uint64_t Address, uint8_t *To) {
    MemoryImage::Content Fetched = Map.fetchPage(Taken.Thread, Address, To);
    // The check follows the copy, so that a page is used only if the thread had
    // not run by then. Pages that were copied earlier stay good if it does run.
    Guard Held(Lock);
    drainRings();
    return Threads->isStill(Taken) ? Fetched : MemoryImage::Unavailable;
  });
  decltype(Taken.StackTop) Stack(Taken.StackTop.size());
  return Memory.read(Taken.State.position().Stack, Stack.data(),
                     Stack.size()) == MemoryImage::Known &&
         Stack == Taken.StackTop;
}

void Tracer::missHold(pid_t Thread, std::unique_ptr<Visit> Current,
                      Guard &Held) {
  ++MissedHolds;
  std::optional<perf_event_attr> Again = Current->retry();
  if (Again && !isOutOfBudget())
    setTrap(Thread, std::move(Current), *Again, nullptr, Held);
  else
    giveUp(Thread, std::move(Current), Held);
}

/// Laps count no branches, so they get a small part of the simulation.
static bool hasTimeForLaps(uint64_t InLaps, uint64_t InBursts) {
  constexpr uint64_t Advance = 200000, InstructionsForEach = 32;
  return InLaps <
         std::min(Advance, InBursts / 2) + InBursts / InstructionsForEach;
}

void Tracer::hold(const ThreadSample &Taken, std::unique_ptr<Visit> Current,
                  Guard &Held) {
  std::shared_ptr<ProcessFacts> Facts = Threads->factsOf(Taken.Process);
  std::shared_ptr<const CodeMap> Map = mapOf(Taken.Thread, *Facts, Held);
  if (Map && Map->Ranges.empty() && !Current->hasBurst()) {
    Counts.noteTime(*Map, Taken.State.position().Address,
                    Current->weight().count());
    return Pace.noteTurnElsewhere(Current->Gap);
  }
  if (!Map || Map->Ranges.empty() || Benches.empty() || isOutOfBudget() ||
      !Threads->isStill(Taken))
    return missHold(Taken.Thread, std::move(Current), Held);

  std::unique_ptr<Workbench> Bench = std::move(Benches.back());
  Benches.pop_back();
  uint64_t ThreadPointer = Facts->ThreadPointers.lookup(Taken.Thread);
  Hold Thread{Taken,
              *Map,
              *Bench,
              ThreadPointer,
              Pace.allowedPause() * SimulatedShare,
              hasTimeForLaps(LapInstructions, BurstInstructions)};
  Held.unlock();
  bool IsHeld = attachMemory(Bench->Memory, *Map, Taken);
  if (IsHeld && ThreadPointer == 0)
    ThreadPointer = findThreadPointer(Taken.Thread, Bench->Memory);
  std::optional<perf_event_attr> NextTrap;
  if (IsHeld)
    NextTrap = Current->proceed(Thread);
  Held.lock();

  Benches.push_back(std::move(Bench));
  if (ThreadPointer != 0)
    Facts->ThreadPointers[Taken.Thread] = ThreadPointer;
  if (!IsHeld)
    return missHold(Taken.Thread, std::move(Current), Held);
  ++Holds;
  if (NextTrap)
    setTrap(Taken.Thread, std::move(Current), *NextTrap, &Taken, Held);
  else
    finish(Taken.Thread, std::move(Current), Held);
}

} // namespace hotweave
