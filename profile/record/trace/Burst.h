// One stretch of a thread's execution, worked out ahead of it and counted.
//
// A burst starts at a moment chosen by time, which favours slow instructions.
// It is long and measured in instructions, and its first few are not counted,
// so that where it started hardly shapes what it sees.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_BURST_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_BURST_H

#include "profile/record/trace/CodeMap.h"
#include "profile/record/trace/Processor.h"
#include "profile/record/trace/Tally.h"
#include <random>

namespace hotweave {

/// What all bursts of a recording share.
struct BurstTools {
  MemoryImage Memory;
  std::unique_ptr<Simulator> Processor;
  Tally Counts;
  std::mt19937_64 Random{std::random_device()()};
  uint64_t Bursts = 0, Instructions = 0;
};

class Burst {
public:
  enum Progress {
    Finished,
    /// The thread must make the simulator's pending call before it can go on.
    NeedsSystemCall,
  };

  /// \p Weight is the running time that the burst stands for.
  Burst(BurstTools &Tools, CodeMap Map, double Weight);
  Burst(const Burst &) = delete;
  /// Adds what it saw to the tallies.
  ~Burst();

  /// Goes on from where the stopped thread is, until \p Deadline at most.
  Progress advance(pid_t Thread, const Registers &State,
                   Clock::time_point Deadline);

  CodeMap Map;

private:
  bool enter(uint64_t Address);
  void noteBranch(uint64_t From, uint64_t To, bool IsReturn);
  void noteRun(uint64_t Last);
  void note(const CodeRange &Where, Tally::Kind What, uint64_t From,
            uint64_t To);
  bool isWorthGoingOn();

  BurstTools &Tools;
  const uint64_t Number;
  const double Weight;
  std::vector<std::pair<Tally::Entry *, double>> Sightings;
  /// Null outside the binaries.
  const CodeRange *Range = nullptr;
  const CodeRange *CheckedRange = nullptr;
  uint64_t RunStart = 0;
  int64_t Steps = 0, NextReview = 0;
  /// Makes up for the like bursts that were dropped as dull.
  double Boost = 1;
  bool SawNewBranch = false, RanOutOfTime = false;
};

} // namespace hotweave

#endif
