#include "profile/record/trace/Burst.h"
#include "profile/binary/AddressProfile.h"
#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace hotweave {

static constexpr int64_t LongestBurst = 24000;
/// About what it takes to simulate one when the caches are warm.
static constexpr Seconds TimeForInstruction{50e-9};
static constexpr int64_t LeadIn = 64;
/// A stop takes about as long as simulating this many instructions.
static constexpr int64_t StopSteps = 1500;
/// PAUSE takes about as long as this many. Counting it so also cuts short a
/// spin on a lock, which nobody will release in the simulator's copy of memory.
static constexpr int64_t PauseSteps = 100;
static constexpr int64_t FirstReview = 256, ReviewInterval = 2000;
static constexpr int64_t ClockInterval = 256;
/// Greater factors would trade a little bias for much noise.
static constexpr double HighestBoost = 8;
/// The thread takes a debug exception at each arrival at a breakpoint.
static constexpr uint64_t MostArrivals = 64;
static constexpr unsigned UsualEdges = 300;

Burst::Rules::Rules(Seconds MaxPause)
    : Length(std::min<double>(LongestBurst, MaxPause / TimeForInstruction)) {}

Burst::Burst(const Rules &Shared, double Weight, uint64_t Seed)
    : Speeds(Shared.Speeds), FullLength(Shared.Length), Random(Seed),
      Weight(Weight), Seen(UsualEdges), NextReview(FirstReview) {}

double Burst::boostedSteps() const {
  return EarlierBoostedSteps + Boost * (Steps - StepsAtBoost);
}

/// Every burst must count for FullLength instructions, or code that needs many
/// stops, or is slow to simulate, would count for less than other code.
double Burst::addTo(Tally &Counts) {
  if (Weight == 0)
    return 0;
  noteRun(TracedEdge::Run, LastAddress, 0);
  if (IsCutShort && Instructions < static_cast<uint64_t>(LeadIn))
    return Weight;
  if (Steps < LeadIn)
    return 0;
  double Length = boostedSteps();
  double ForStops = Length / (Length - BoostedStopSteps);
  double Missing = IsCutShort ? std::max<int64_t>(FullLength - Steps, 0) : 0;
  double ForCut = 1 + Boost * Missing / Length;
  double Covered = std::min(HighestBoost / ForCut, 1.0);

  double Corrected = Weight * Covered;
  if (StartingLoop)
    Corrected *= Speeds.weightOf(*StartingLoop);
  Counts.beginBurst();
  SmallDenseSet<size_t> Files;
  for (const auto &[Which, Times] : Seen) {
    Counts.add(Which, Corrected * ForStops * ForCut * Times.Boosted,
               Times.Count);
    if (Files.insert(Which.File).second)
      Counts.noteBurstIn(Which.File, Corrected);
  }
  return Weight * (1 - Covered);
}

void Burst::enter(const CodeMap &Map, uint64_t Address) {
  RunStart = Address;
  if (Region.contains(Address))
    return;
  Region = Map.regionAt(Address);
  IsTraced = Map.isTraced(Address);
}

void Burst::note(const TracedEdge &Which) {
  if (Steps < LeadIn)
    return;
  Sightings &Times = Seen[Which];
  SawNewBranch |= Times.Count++ == 0;
  Times.Boosted += Boost;
  Times.LastPeriod = Reviews;
  Times.RunStart = RunStart;
}

void Burst::noteRun(TracedEdge::Kind Ending, uint64_t Last, uint64_t To) {
  if (IsTraced && Region.contains(Last))
    note({Region.toLinkTime(Last), To, uint32_t(Region.File),
          uint32_t(Last - RunStart), Ending});
}

void Burst::noteBranch(const CodeMap &Map, uint64_t From, uint64_t To,
                       bool IsReturn) {
  TracedEdge::Kind What = IsReturn ? TracedEdge::Return : TracedEdge::Jump;
  // A file may have several regions.
  CodeRegion Target = Region.contains(To) ? Region : Map.regionAt(To);
  if (Region.contains(From) && Target.contains(To) &&
      Target.File == Region.File) {
    noteRun(What, From, Target.toLinkTime(To));
    return enter(Map, To);
  }
  noteRun(IsReturn ? TracedEdge::Run : What, From, AddressProfile::Outside);
  enter(Map, To);
  if (IsTraced)
    note({AddressProfile::OutsideJump, Region.toLinkTime(To),
          uint32_t(Region.File), 0, What});
}

/// A burst in a loop that is known to be slow will count for little, and is
/// costly. Russian roulette drops most such bursts and weights up the others.
bool Burst::survivesFirstReview() {
  constexpr double LeastChance = 1.0 / 32;
  NextReview = ReviewInterval;
  double Chance = 1;
  // A branch that was seen just once may be one that the loop shares.
  for (const auto &[Which, Times] : Seen)
    if (Times.Count > 1)
      Chance = std::min(
          Chance, std::max(Speeds.weightOf(Which.withoutRun()), LeastChance));
  bool Survives = std::bernoulli_distribution(Chance)(Random);
  Weight = Survives ? Weight / Chance : 0;
  return Survives;
}

/// Takes the greatest edge since the last review, so that every burst in a loop
/// names it by the same edge.
void Burst::noteStartingLoop() {
  for (const auto &[Which, Times] : Seen) {
    if (Times.LastPeriod != Reviews || Which.What == TracedEdge::Run ||
        (StartingLoop && Which < *StartingLoop))
      continue;
    StartingLoop = Which.withoutRun();
    Landmark = Times.RunStart;
  }
}

/// Russian roulette again: when a burst stops finding new branches, in a tight
/// loop or outside the binaries, end it with probability 1/2, and double its
/// weight if it goes on. Expected counts stay the same, and loops cost less to
/// trace.
bool Burst::survivesReview() {
  if (NextReview == FirstReview)
    return survivesFirstReview();
  NextReview = Steps + ReviewInterval;
  bool IsRepeating = !std::exchange(SawNewBranch, false);
  bool IsEarly = Steps < 3 * ReviewInterval && BoostedStopSteps == 0;
  if (IsRepeating && IsEarly && !StartingLoop)
    noteStartingLoop();
  ++Reviews;
  if (!IsRepeating || Boost >= HighestBoost)
    return true;
  EarlierBoostedSteps = boostedSteps();
  StepsAtBoost = Steps;
  Boost *= 2;
  return std::bernoulli_distribution(0.5)(Random);
}

/// Returns Straight if the burst has run its course, and otherwise what holds
/// the simulator up.
Simulator::StepResult Burst::simulate(Simulator &Processor, const CodeMap &Map,
                                      Clock::time_point Deadline,
                                      Trail &Passed) {
  for (int64_t NextClock = Steps; Steps < FullLength;) {
    if (Steps >= NextReview && !survivesReview())
      break;
    if (Steps >= NextClock) {
      if (Clock::now() >= Deadline)
        return Simulator::Stuck;
      NextClock = Steps + ClockInterval;
    }
    Simulator::Stretch Ran = Processor.run(
        Region, std::min({FullLength, NextReview, NextClock}) - Steps);
    if (Ran.Instructions != 0)
      Passed.emplace_back(LastAddress, Ran.Last);
    LastAddress = Processor.address();
    Instructions += Ran.Instructions;
    Steps += Ran.Instructions;
    if (Ran.Ending >= Simulator::NeedsValue)
      return Ran.Ending;
    if (Ran.Ending == Simulator::Paused)
      Steps += PauseSteps;
    else if (Ran.Ending != Simulator::Straight)
      noteBranch(Map, Ran.Last, LastAddress, Ran.Ending == Simulator::Returned);
  }
  return Simulator::Straight;
}

Burst::Stop Burst::missStop() {
  HasMissedStop = true;
  return {Waiting->Rendezvous.Address, 1};
}

std::optional<Burst::Stop>
Burst::advance(Simulator &Processor, const CodeMap &Map, const Registers &Real,
               uint64_t &ThreadPointer, Clock::time_point Deadline) {
  std::unique_ptr<Suspension> Former = std::move(Waiting);
  bool IsInStep = Former && !std::exchange(HasMissedStop, false) &&
                  Former->Rendezvous == Real.position();
  bool IsLoaded = IsInStep ? Processor.resume(*Former, Real)
                           : Processor.load(Real, ThreadPointer);
  if (!IsLoaded) {
    cutShort();
    return std::nullopt;
  }
  LastAddress = Processor.address();
  if (!Former)
    enter(Map, LastAddress);
  ThreadPointer = Processor.threadPointer();

  static thread_local Trail Passed;
  Passed.clear();
  Simulator::StepResult Obstacle = simulate(Processor, Map, Deadline, Passed);
  if (Obstacle == Simulator::Straight || Obstacle == Simulator::Leaves)
    return std::nullopt;
  // A new sample would bring nothing that this one lacks.
  bool IsFutile = Obstacle == Simulator::NeedsValue && Passed.empty();
  if (Obstacle == Simulator::Stuck || IsFutile) {
    cutShort();
    return std::nullopt;
  }

  // The instruction that the thread runs for us is one step of the burst.
  Steps += StopSteps + 1;
  BoostedStopSteps += Boost * StopSteps;
  if (Steps >= FullLength)
    return std::nullopt;
  Waiting = Processor.suspend();
  uint64_t Address = Waiting->Rendezvous.Address;
  uint64_t Arrivals =
      1 + count_if(Passed, [&](const auto &Stretch) {
        return Stretch.first <= Address && Address <= Stretch.second;
      });
  // A thread that resumes from a breakpoint passes over one at the same place.
  Arrivals -= Former && !Passed.empty() && Passed.front().first == Address;
  if (Arrivals <= MostArrivals)
    return Stop{Address, Arrivals};
  cutShort();
  return std::nullopt;
}

} // namespace hotweave
