#include "profile/record/trace/Burst.h"
#include "profile/binary/AddressProfile.h"
#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace hotweave {

static constexpr int64_t BurstLength = 24000;
static constexpr int64_t LeadIn = 64;
/// A stop takes as long as simulating this many instructions.
static constexpr int64_t StopSteps = 1000;
/// PAUSE takes about as long as this many. Counting it so also cuts short a
/// spin on a lock, which nobody will release in the simulator's copy of memory.
static constexpr int64_t PauseSteps = 100;
static constexpr int64_t FirstReview = 256, ReviewInterval = 2000;
static constexpr uint64_t ClockInterval = 32;
/// Greater factors would trade a little bias for much noise.
static constexpr double HighestBoost = 8;

bool BurstTools::hasTimeForLaps() const {
  constexpr uint64_t Advance = 200000, InstructionsForEach = 32;
  return LapInstructions < Advance + Instructions / InstructionsForEach;
}

Burst::Burst(BurstTools &Tools, CodeMap Map, double Weight)
    : Map(std::move(Map)), Tools(Tools), Number(++Tools.Bursts), Weight(Weight),
      NextReview(FirstReview) {}

/// Code that is slow to simulate, or makes many calls, gets fewer instructions
/// into a burst. This factor keeps it from counting for less.
double Burst::stretch() const {
  double Due = RanOutOfTime ? BurstLength : Steps;
  return std::clamp(Due / (Steps - StepsForStops + 1), 1.0, HighestBoost);
}

Burst::~Burst() {
  if (Weight == 0)
    return;
  double Corrected = Weight * Tools.Speeds.weightOf(StartingLoop);
  double Stretched = Corrected * stretch();
  SmallDenseSet<size_t> Files;
  for (const Sighting &Next : Sightings) {
    Next.Entry->Weights[Number % 2] += Stretched * Next.Boost;
    ++Next.Entry->Sightings;
    Files.insert(Next.Entry->File);
  }
  for (size_t File : Files)
    Tools.Counts.noteBurst(File, Corrected);
}

/// False if the process has other code there than when its map was read.
bool Burst::enter(uint64_t Address) {
  RunStart = Address;
  if (Range && Range->contains(Address))
    return true;
  auto Found = find_if(Map.Ranges, [&](const CodeRange &Next) {
    return Next.contains(Address);
  });
  Range = Found == Map.Ranges.end() ? nullptr : &*Found;
  if (!Range || HasCheckedCode)
    return true;
  HasCheckedCode = true;
  return Range->isLoadedIn(Tools.Memory, Address);
}

void Burst::note(const CodeRange &Where, Tally::Kind What, uint64_t From,
                 uint64_t To) {
  if (Steps < LeadIn)
    return;
  Tally::Entry &Entry = Tools.Counts.at(Where.File, What, From, To);
  if (Entry.LastBurst != Number) {
    Entry.LastBurst = Number;
    SawNewBranch = true;
  }
  Sightings.push_back({&Entry, Boost, RunStart});
}

void Burst::noteRun(uint64_t Last) {
  if (Range && Last != RunStart)
    note(*Range, Tally::Run, Range->toLinkTime(RunStart),
         Range->toLinkTime(Last));
}

void Burst::noteBranch(uint64_t From, uint64_t To, bool IsReturn) {
  noteRun(From);
  const CodeRange *Source = Range;
  if (!enter(To)) {
    Range = nullptr;
    Steps = BurstLength;
    return;
  }
  bool StaysInFile = Source && Range && Source->File == Range->File;
  if (Source && !StaysInFile && !IsReturn)
    note(*Source, Tally::Jump, Source->toLinkTime(From),
         AddressProfile::Outside);
  if (!Range)
    return;
  if (IsReturn)
    note(*Range, Tally::Return, AddressProfile::Outside, Range->toLinkTime(To));
  else
    note(*Range, Tally::Jump,
         StaysInFile ? Source->toLinkTime(From) : AddressProfile::OutsideJump,
         Range->toLinkTime(To));
}

/// A burst in a loop that is known to be slow will count for little, and is
/// costly. Russian roulette drops most such bursts and weights up the others.
bool Burst::survivesFirstReview() {
  constexpr double LeastChance = 1.0 / 32;
  NextReview = ReviewInterval;
  double Chance = 1;
  LoopSpeeds::Loop Last = nullptr;
  for (const Sighting &Next : Sightings) {
    double Factor = Tools.Speeds.weightOf(Next.Entry);
    if (Factor == 1)
      continue;
    // Seen just once, the branch may be one that the loop shares with others.
    if (std::exchange(Last, Next.Entry) == Next.Entry)
      Chance = std::max(Factor, LeastChance);
  }
  if (std::bernoulli_distribution(Chance)(Tools.Random)) {
    Weight /= Chance;
    return true;
  }
  Weight = 0;
  return false;
}

/// Russian roulette again: when a burst stops finding new branches, in a tight
/// loop or outside the binaries, end it with probability 1/2, and double its
/// weight if it goes on. Expected counts stay the same, and loops cost less to
/// trace.
bool Burst::survivesReview() {
  if (NextReview == FirstReview)
    return survivesFirstReview();
  NextReview = Steps + ReviewInterval;
  ArrayRef<Sighting> Recent = ArrayRef(Sightings).drop_front(SightingsReviewed);
  SightingsReviewed = Sightings.size();
  if (std::exchange(SawNewBranch, false))
    return true;

  bool IsEarly = Steps < 3 * ReviewInterval && StepsForStops == 0;
  if (IsEarly && !StartingLoop && !Recent.empty()) {
    // Any rule will do that picks the same branch in each burst.
    const Sighting *Chosen =
        max_element(Recent, [](const Sighting &One, const Sighting &Other) {
          return std::less()(One.Entry, Other.Entry);
        });
    StartingLoop = Chosen->Entry;
    Landmark = Chosen->RunStart;
  }

  if (Boost >= HighestBoost)
    return true;
  Boost *= 2;
  return std::bernoulli_distribution(0.5)(Tools.Random);
}

/// Returns Straight if the burst is over, else what holds the simulator up.
Simulator::Outcome Burst::simulate(Clock::time_point Deadline) {
  Simulator &Processor = *Tools.Processor;
  for (uint64_t At = RunStart; Steps < BurstLength; ++Steps) {
    if (Steps >= NextReview && !survivesReview())
      break;
    if (Tools.Instructions % ClockInterval == 0 && Clock::now() >= Deadline) {
      RanOutOfTime = true;
      break;
    }
    uint8_t Window[Simulator::WindowSize] = {};
    const uint8_t *Code = Range ? Range->codeAt(At, sizeof Window) : nullptr;
    if (!Code && Tools.Memory.read(At, Window, sizeof Window))
      Code = Window;
    if (!Code)
      break;

    Simulator::Outcome Outcome = Processor.step(Code);
    if (Outcome == Simulator::AtSystemCall || Outcome == Simulator::Stuck)
      return Outcome;
    ++Tools.Instructions;
    uint64_t From = std::exchange(At, Processor.address());
    if (Outcome == Simulator::Paused)
      Steps += PauseSteps;
    else if (Outcome != Simulator::Straight)
      noteBranch(From, At, Outcome == Simulator::Returned);
  }
  return Simulator::Straight;
}

Burst::Progress Burst::advance(pid_t Thread, const Registers &State,
                               Clock::time_point Deadline) {
  Simulator &Processor = *Tools.Processor;
  Tools.Memory.reset(Thread, Map.Clock);
  Range = nullptr;
  HasCheckedCode = false;
  if (!Processor.load(Thread, State) || !enter(Processor.address()))
    return Finished;
  if (Steps == 0)
    Tools.Counts.noteTime(Map, Processor.address(), Weight);

  Simulator::Outcome Obstacle = simulate(Deadline);
  noteRun(Processor.address());
  if (Obstacle == Simulator::Straight)
    return Finished;
  Steps += StopSteps;
  StepsForStops += StopSteps;
  if (Steps >= BurstLength)
    return Finished;
  return Obstacle == Simulator::AtSystemCall ? NeedsSystemCall
                                             : NeedsInstruction;
}

} // namespace hotweave
