// One stretch of a thread's execution, simulated ahead of it and counted.
//
// A burst starts at a moment chosen by time, which favours slow instructions.
// It is long and measured in instructions, and its first few are not counted,
// so that where it started hardly shapes what it sees.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_BURST_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_BURST_H

#include "profile/record/trace/CodeMap.h"
#include "profile/record/trace/LoopSpeeds.h"
#include "profile/record/trace/Processor.h"
#include "profile/record/trace/Tally.h"
#include <random>

namespace hotweave {

/// What all bursts of a recording share.
struct BurstTools {
  MemoryImage Memory;
  std::unique_ptr<Simulator> Processor;
  Tally Counts;
  LoopSpeeds Speeds;
  std::mt19937_64 Random{std::random_device()()};
  uint64_t Bursts = 0, Instructions = 0, LapInstructions = 0;

  /// Laps count no branches, so they get a small part of the simulation.
  bool hasTimeForLaps() const;
};

class Burst {
public:
  enum Progress {
    Finished,
    /// The thread itself must get past these before the burst can go on.
    NeedsSystemCall,
    NeedsInstruction,
  };

  /// \p Weight is the running time that the burst stands for.
  Burst(BurstTools &Tools, CodeMap Map, double Weight);
  Burst(const Burst &) = delete;
  /// Adds what it saw to the tally.
  ~Burst();

  /// Goes on from where the stopped thread is, until \p Deadline at most.
  Progress advance(pid_t Thread, const Registers &State,
                   Clock::time_point Deadline);
  /// The loop in which it spent its first few thousand instructions, or null.
  LoopSpeeds::Loop loop() const { return StartingLoop; }
  /// An address that the thread passes at each turn of that loop.
  uint64_t landmark() const { return Landmark; }

  CodeMap Map;

private:
  struct Sighting {
    Tally::Entry *Entry;
    double Boost;
    uint64_t RunStart;
  };

  Simulator::Outcome simulate(Clock::time_point Deadline);
  bool enter(uint64_t Address);
  void noteBranch(uint64_t From, uint64_t To, bool IsReturn);
  void noteRun(uint64_t Last);
  void note(const CodeRange &Where, Tally::Kind What, uint64_t From,
            uint64_t To);
  bool survivesFirstReview();
  bool survivesReview();
  double stretch() const;

  BurstTools &Tools;
  const uint64_t Number;
  double Weight;
  std::vector<Sighting> Sightings;
  /// Null outside the binaries.
  const CodeRange *Range = nullptr;
  bool HasCheckedCode = false;
  uint64_t RunStart = 0;
  /// Its length so far, and the part of that which was charged for stops.
  int64_t Steps = 0, StepsForStops = 0;
  bool RanOutOfTime = false;

  int64_t NextReview;
  size_t SightingsReviewed = 0;
  bool SawNewBranch = false;
  /// Makes up for the like bursts that a review ended.
  double Boost = 1;
  LoopSpeeds::Loop StartingLoop = nullptr;
  uint64_t Landmark = 0;
};

} // namespace hotweave

#endif
