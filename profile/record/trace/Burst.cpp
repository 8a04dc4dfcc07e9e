#include "profile/record/trace/Burst.h"
#include "profile/binary/AddressProfile.h"
#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace hotweave {

static constexpr int64_t BurstLength = 24000;
static constexpr int64_t LeadIn = 64;
/// A stop takes about as long as simulating this many instructions.
static constexpr int64_t StopSteps = 1500;
/// PAUSE takes about as long as this many. Counting it so also cuts short a
/// spin on a lock, which nobody will release in the simulator's copy of memory.
static constexpr int64_t PauseSteps = 100;
static constexpr int64_t FirstReview = 256, ReviewInterval = 2000;
static constexpr uint64_t ClockInterval = 128;
/// Greater factors would trade a little bias for much noise.
static constexpr double HighestBoost = 8;
/// The thread takes a debug exception at each arrival at a breakpoint.
static constexpr uint64_t MostArrivals = 64;
static constexpr unsigned UsualEdges = 128;

Burst::Burst(const LoopSpeeds &Speeds, double Weight, uint64_t Seed)
    : Speeds(Speeds), Random(Seed), Weight(Weight), Seen(UsualEdges),
      NextReview(FirstReview) {}

double Burst::boostedSteps() const {
  return EarlierBoostedSteps + Boost * (Steps - StepsAtBoost);
}

/// Every burst must count for BurstLength instructions, or code that needs many
/// stops, or is slow to simulate, would count for less than other code.
double Burst::addTo(Tally &Counts) {
  if (Weight == 0)
    return 0;
  noteRun(LastAddress);
  if (IsCutShort && Instructions < static_cast<uint64_t>(LeadIn))
    return Weight;
  if (Steps < LeadIn)
    return 0;
  double Length = boostedSteps();
  double ForStops = Length / (Length - BoostedStopSteps);
  double Missing = IsCutShort ? std::max<int64_t>(BurstLength - Steps, 0) : 0;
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
  if (Range.contains(Address))
    return;
  const CodeRange *Found = Map.rangeAt(Address);
  Range = Found ? *Found : CodeRange();
}

void Burst::note(size_t File, TracedEdge::Kind What, uint64_t From,
                 uint64_t To) {
  if (Steps < LeadIn)
    return;
  Sightings &Times = Seen[{From, To, static_cast<uint32_t>(File), What}];
  SawNewBranch |= Times.Count++ == 0;
  Times.Boosted += Boost;
  Times.LastPeriod = Reviews;
  Times.RunStart = RunStart;
}

void Burst::noteRun(uint64_t Last) {
  if (Range.contains(Last) && Last != RunStart)
    note(Range.File, TracedEdge::Run, Range.toLinkTime(RunStart),
         Range.toLinkTime(Last));
}

void Burst::noteBranch(const CodeMap &Map, uint64_t From, uint64_t To,
                       bool IsReturn) {
  noteRun(From);
  bool LeavesBinary = Range.contains(From);
  size_t SourceFile = Range.File;
  uint64_t Source = Range.toLinkTime(From);
  enter(Map, To);
  bool EntersBinary = Range.contains(To);
  bool StaysInFile = LeavesBinary && EntersBinary && SourceFile == Range.File;
  if (LeavesBinary && !StaysInFile && !IsReturn)
    note(SourceFile, TracedEdge::Jump, Source, AddressProfile::Outside);
  if (!EntersBinary)
    return;
  if (IsReturn)
    note(Range.File, TracedEdge::Return, AddressProfile::Outside,
         Range.toLinkTime(To));
  else
    note(Range.File, TracedEdge::Jump,
         StaysInFile ? Source : AddressProfile::OutsideJump,
         Range.toLinkTime(To));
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
      Chance = std::min(Chance, std::max(Speeds.weightOf(Which), LeastChance));
  bool Survives = std::bernoulli_distribution(Chance)(Random);
  Weight = Survives ? Weight / Chance : 0;
  return Survives;
}

/// Takes the greatest edge since the last review, so that every burst in a loop
/// names it by the same edge.
void Burst::noteStartingLoop() {
  for (const auto &[Which, Times] : Seen) {
    if (Times.LastPeriod != Reviews || (StartingLoop && Which < *StartingLoop))
      continue;
    StartingLoop = Which;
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
/// the simulator up. \p Trail gets the address of each instruction that ran.
Simulator::StepResult Burst::simulate(Simulator &Processor, MemoryImage &Memory,
                                      const CodeMap &Map,
                                      Clock::time_point Deadline,
                                      std::vector<uint64_t> &Trail) {
  for (; Steps < BurstLength; ++Steps) {
    if (Steps >= NextReview && !survivesReview())
      break;
    if (Instructions % ClockInterval == 0 && Clock::now() >= Deadline)
      return Simulator::Stuck;
    uint64_t At = LastAddress;
    uint8_t Window[Simulator::WindowSize];
    const uint8_t *Code = Range.codeAt(At, sizeof Window);
    if (!Code)
      Code = Memory.view(At, Window, sizeof Window);
    if (!Code)
      return Simulator::Stuck;

    Simulator::StepResult Stepped = Processor.step(Code);
    if (Stepped >= Simulator::NeedsValue)
      return Stepped;
    ++Instructions;
    Trail.push_back(At);
    LastAddress = Processor.address();
    if (Stepped == Simulator::Paused)
      Steps += PauseSteps;
    else if (Stepped != Simulator::Straight)
      noteBranch(Map, At, LastAddress, Stepped == Simulator::Returned);
  }
  return Simulator::Straight;
}

Burst::Stop Burst::missStop() {
  HasMissedStop = true;
  return {Waiting->Rendezvous.Address, 1};
}

std::optional<Burst::Stop>
Burst::advance(Simulator &Processor, MemoryImage &Memory, const CodeMap &Map,
               const Registers &Real, uint64_t &ThreadPointer,
               Clock::time_point Deadline) {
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

  static thread_local std::vector<uint64_t> Trail;
  Trail.clear();
  Simulator::StepResult Obstacle =
      simulate(Processor, Memory, Map, Deadline, Trail);
  if (Obstacle == Simulator::Straight || Obstacle == Simulator::Leaves)
    return std::nullopt;
  // A new sample would bring nothing that this one lacks.
  bool IsFutile = Obstacle == Simulator::NeedsValue && Trail.empty();
  if (Obstacle == Simulator::Stuck || IsFutile) {
    cutShort();
    return std::nullopt;
  }

  // The instruction that the thread runs for us is one step of the burst.
  Steps += StopSteps + 1;
  BoostedStopSteps += Boost * StopSteps;
  if (Steps >= BurstLength)
    return std::nullopt;
  Waiting = Processor.suspend();
  uint64_t Address = Waiting->Rendezvous.Address;
  // A thread that resumes from a breakpoint passes over one at the same place.
  ArrayRef<uint64_t> Passed =
      ArrayRef(Trail).drop_front(Former && !Trail.empty());
  uint64_t Arrivals = count(Passed, Address) + 1;
  if (Arrivals <= MostArrivals)
    return Stop{Address, Arrivals};
  cutShort();
  return std::nullopt;
}

} // namespace hotweave
