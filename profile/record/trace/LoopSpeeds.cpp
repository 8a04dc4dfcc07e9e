#include "profile/record/trace/LoopSpeeds.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

using namespace llvm;

namespace hotweave {

/// About one instruction a cycle.
static constexpr Seconds UsualSpeed{0.35e-9};
/// A loop that outruns this many instructions in a lap counts as usual. That
/// leaves room for the cold caches that a stop brings.
static constexpr size_t LapInstructions = 32000;
static constexpr size_t ClockInterval = 128;
static constexpr size_t LapsKept = 5, LapsToConfirm = 3;
/// Laps agree if each is within this factor of their median.
static constexpr double Tolerance = 1.25;
/// Laps that a fast loop would give less often than this need not agree.
static constexpr double RareAccident = 0.01;
static constexpr uint64_t BurstsWithLaps = 16, BurstsBetweenLaps = 32;

Lap::Lap(Simulator &Processor, const CodeMap &Map, uint64_t Landmark,
         Clock::time_point Deadline) {
  StateHashes.reserve(LapInstructions);
  for (CodeRegion Region; Foreseen < LapInstructions; ++Foreseen) {
    if (Foreseen % ClockInterval == 0 && Clock::now() >= Deadline)
      return;
    if (!Region.contains(Processor.address()))
      Region = Map.regionAt(Processor.address());
    if (Processor.run(Region, 1).Ending >= Simulator::NeedsValue) {
      // The thread might pass this obstacle and come round to the same states.
      StateHashes.clear();
      return;
    }
    if (Processor.address() == Landmark)
      Turns.push_back(Foreseen);
    StateHashes.push_back(Processor.stateHash());
  }
}

/// Whether the landmark comes in the first and the last quarter of these steps.
bool Lap::staysInLoop(size_t Steps) const {
  auto ComesBetween = [&](size_t First, size_t Last) {
    return lower_bound(Turns, First) != upper_bound(Turns, Last);
  };
  return ComesBetween(0, Steps / 4) && ComesBetween(Steps - Steps / 4, Steps);
}

std::optional<Seconds> Lap::finish(uint64_t StateHash, Seconds Elapsed) const {
  // A state that comes twice does not say how far the thread has got.
  if (count(StateHashes, StateHash) == 1) {
    size_t Steps = find(StateHashes, StateHash) - StateHashes.begin() + 1;
    if (staysInLoop(Steps))
      return Elapsed / Steps;
  } else if (foreseen() == LapInstructions &&
             !is_contained(StateHashes, std::nullopt) &&
             staysInLoop(LapInstructions)) {
    return Seconds();
  }
  return std::nullopt;
}

/// The chance that a fast loop would seem this slow in each of these laps. It
/// is as likely to be found at one of the simulated steps as at any other.
static double chanceOfAccident(Seconds Fastest, size_t Laps) {
  return std::pow(Lap::Length / Fastest / LapInstructions, Laps);
}

/// A thread can outrun the simulation and come round to the same registers, so
/// that a fast loop looks slow by a random factor. So a loop counts as slow
/// only if every lap was slow, and that was no accident: either most laps took
/// about the same time, or even the fastest was very slow. On a busy machine
/// the laps of one loop differ by a factor of three.
double LoopSpeeds::History::weight() const {
  if (Laps.size() < LapsToConfirm)
    return 1;
  SmallVector<Seconds> Sorted = Laps;
  sort(Sorted);
  Seconds Fastest = Sorted.front(), Median = Sorted[Sorted.size() / 2];
  if (Fastest <= UsualSpeed)
    return 1;
  erase_if(Sorted, [&](Seconds Lap) {
    return Lap < Median / Tolerance || Lap > Median * Tolerance;
  });
  if (Sorted.size() >= LapsToConfirm)
    return UsualSpeed / Sorted.front();
  return chanceOfAccident(Fastest, Laps.size()) < RareAccident
             ? UsualSpeed / Fastest
             : 1;
}

bool LoopSpeeds::wantsLap(Loop Which) {
  std::lock_guard Guard(Lock);
  History &Known = Loops[Which];
  uint64_t Earlier = Known.Bursts++;
  bool MayBeSlow = !is_contained(Known.Laps, Seconds());
  if (MayBeSlow && Known.weight() == 1 && Earlier < BurstsWithLaps)
    return true;
  // A loop that was wrongly judged slow does the most harm, so it gets more
  // laps.
  return Earlier % BurstsBetweenLaps == 0 ||
         (Known.weight() < 1 && Known.Laps.size() < LapsKept);
}

void LoopSpeeds::noteLap(Loop Which, Seconds PerInstruction) {
  std::lock_guard Guard(Lock);
  SmallVector<Seconds> &Laps = Loops[Which].Laps;
  if (Laps.size() == LapsKept)
    Laps.erase(Laps.begin());
  Laps.push_back(PerInstruction);
}

double LoopSpeeds::weightOf(Loop Which) const {
  std::lock_guard Guard(Lock);
  auto Found = Loops.find(Which);
  return Found == Loops.end() ? 1 : Found->second.weight();
}

size_t LoopSpeeds::slowLoops() const {
  std::lock_guard Guard(Lock);
  return count_if(make_second_range(Loops),
                  [](const History &Known) { return Known.weight() < 1; });
}

} // namespace hotweave
