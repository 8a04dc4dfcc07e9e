#include "profile/record/trace/Burst.h"
#include "profile/binary/AddressProfile.h"
#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace hotweave {

static constexpr int64_t BurstLength = 24000;
static constexpr int64_t LeadIn = 64;
/// Two stops take as long as simulating this many instructions.
static constexpr int64_t SystemCallSteps = 1000;
static constexpr int64_t ReviewInterval = 2000;
static constexpr int64_t ClockInterval = 32;
static constexpr double HighestBoost = 8;

Burst::Burst(BurstTools &Tools, CodeMap Map, double Weight)
    : Map(std::move(Map)), Tools(Tools), Number(++Tools.Bursts), Weight(Weight),
      NextReview(ReviewInterval) {}

Burst::~Burst() {
  // Code that is slow to simulate must not count for less.
  double Stretch =
      RanOutOfTime ? std::min<double>(BurstLength / (Steps + 1.0), HighestBoost)
                   : 1;
  SmallDenseSet<size_t> Files;
  for (auto [Entry, Factor] : Sightings) {
    Entry->Weights[Number % 2] += Weight * Stretch * Factor;
    ++Entry->Sightings;
    Files.insert(Entry->File);
  }
  for (size_t File : Files)
    Tools.Counts.noteBurst(File, Weight);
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
  if (!Range || CheckedRange)
    return true;
  CheckedRange = Range;
  return Range->isLoadedIn(Tools.Memory, Address);
}

void Burst::note(const CodeRange &Where, Tally::Kind What, uint64_t From,
                 uint64_t To) {
  if (Steps < LeadIn)
    return;
  Tally::Entry &Entry = Tools.Counts.at(Where.File, What, From, To);
  SawNewBranch |= std::exchange(Entry.LastBurst, Number) != Number;
  Sightings.emplace_back(&Entry, Boost);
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

/// A stretch that showed nothing new, in a tight loop or outside the binaries,
/// ends half of all bursts. The others count double, so that no ratio changes.
bool Burst::isWorthGoingOn() {
  NextReview = Steps + ReviewInterval;
  if (std::exchange(SawNewBranch, false) || Boost >= HighestBoost)
    return true;
  Boost *= 2;
  return Tools.Random() % 2;
}

Burst::Progress Burst::advance(pid_t Thread, const Registers &State,
                               Clock::time_point Deadline) {
  Simulator &Processor = *Tools.Processor;
  Tools.Memory.reset(Thread, Map.Clock);
  Range = CheckedRange = nullptr;
  if (!Processor.load(Thread, State) || !enter(Processor.address()))
    return Finished;
  if (Steps == 0)
    Tools.Counts.noteTime(Map, Processor.address(), Weight);

  Simulator::Outcome Outcome = Simulator::Straight;
  for (uint64_t At = RunStart; Steps < BurstLength; ++Steps) {
    if (Steps >= NextReview && !isWorthGoingOn())
      break;
    RanOutOfTime = Steps % ClockInterval == 0 && Clock::now() >= Deadline;
    if (RanOutOfTime)
      break;
    uint8_t Window[Simulator::WindowSize] = {};
    const uint8_t *Code = Range ? Range->codeAt(At, sizeof Window) : nullptr;
    if (!Code && Tools.Memory.read(At, Window, sizeof Window))
      Code = Window;
    if (!Code)
      break;

    Outcome = Processor.step(Code);
    if (Outcome == Simulator::AtSystemCall || Outcome == Simulator::Stuck)
      break;
    ++Tools.Instructions;
    uint64_t From = std::exchange(At, Processor.address());
    if (Outcome != Simulator::Straight)
      noteBranch(From, At, Outcome == Simulator::Returned);
  }
  noteRun(Processor.address());
  if (Outcome != Simulator::AtSystemCall)
    return Finished;
  Steps += SystemCallSteps;
  return Steps < BurstLength ? NeedsSystemCall : Finished;
}

} // namespace hotweave
