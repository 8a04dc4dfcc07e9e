// One stretch of a thread's execution, simulated ahead of it and counted.
//
// A burst starts at a moment chosen by time, which favours slow instructions.
// It is long and measured in instructions, and its first few are not counted,
// so that where it started hardly shapes what it sees.
//
// Where the simulator cannot go on, the burst makes a stop: it waits until the
// real thread has caught up, and continues from the thread's new state.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_BURST_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_BURST_H

#include "profile/record/trace/CodeMap.h"
#include "profile/record/trace/LoopSpeeds.h"
#include "profile/record/trace/Tally.h"
#include <random>

namespace hotweave {

class Burst {
public:
  /// Where the real thread must be sampled for the burst to go on.
  struct Stop {
    uint64_t Address;
    /// The thread gets there this many times, of which the last is meant.
    uint64_t Arrivals;
  };

  /// What all the bursts of a recording share.
  struct Rules {
    /// Short pauses get short bursts, or most would be cut off so early that
    /// they could not be scaled up.
    explicit Rules(Seconds MaxPause);

    /// In instructions.
    const int64_t Length;
    LoopSpeeds Speeds;
  };

  /// \p Weight is the processor time that the burst stands for.
  Burst(const Rules &Shared, double Weight, uint64_t Seed);

  /// Simulates from a thread's state until the next stop, the burst's end or
  /// \p Deadline. After a stop, \p Real must be the sample taken there.
  std::optional<Stop> advance(Simulator &Processor, const CodeMap &Map,
                              const Registers &Real, uint64_t &ThreadPointer,
                              Clock::time_point Deadline);
  /// Call it if the thread could not be held at the stop. The burst goes on
  /// from the thread's next arrival at that address, which is as good a sample
  /// of what follows. Ending it instead would under-count the code after stops.
  Stop missStop();
  /// Ends it early for a reason that is not the program's.
  void cutShort() { IsCutShort = true; }
  /// Adds what it saw to \p Counts. Returns the part of its weight for which it
  /// saw too little, and which a later burst should take over.
  double addTo(Tally &Counts);

  bool hasMissedStop() const { return HasMissedStop; }
  uint64_t instructions() const { return Instructions; }
  /// An edge of the loop in which it spent its first few thousand instructions.
  std::optional<TracedEdge> loop() const { return StartingLoop; }
  /// An address that the thread passes at each turn of that loop.
  uint64_t landmark() const { return Landmark; }

private:
  struct Sightings {
    /// Their number, with each multiplied by the Boost of its time.
    double Boosted = 0;
    uint32_t Count = 0;
    /// The number of reviews before the latest one.
    uint32_t LastPeriod = 0;
    uint64_t RunStart = 0;
  };

  /// The first and the last address of each stretch since the last stop.
  using Trail = std::vector<std::pair<uint64_t, uint64_t>>;

  Simulator::StepResult simulate(Simulator &Processor, const CodeMap &Map,
                                 Clock::time_point Deadline, Trail &Passed);
  void enter(const CodeMap &Map, uint64_t Address);
  void noteBranch(const CodeMap &Map, uint64_t From, uint64_t To,
                  bool IsReturn);
  void noteRun(TracedEdge::Kind Ending, uint64_t Last, uint64_t To);
  void note(const TracedEdge &Which);
  bool survivesFirstReview();
  bool survivesReview();
  void noteStartingLoop();
  double boostedSteps() const;

  const LoopSpeeds &Speeds;
  const int64_t FullLength;
  std::minstd_rand Random;
  double Weight;
  llvm::DenseMap<TracedEdge, Sightings> Seen;

  /// The code that it is in, and whether that code's branches are counted.
  CodeRegion Region;
  bool IsTraced = false;
  uint64_t RunStart = 0, LastAddress = 0;
  std::unique_ptr<Suspension> Waiting;
  uint64_t Instructions = 0;
  /// Its length so far, which includes a charge for each stop.
  int64_t Steps = 0;
  bool IsCutShort = false, HasMissedStop = false;

  int64_t NextReview;
  uint32_t Reviews = 0;
  bool SawNewBranch = false;
  /// Makes up for the like bursts that a review ended.
  double Boost = 1;
  /// When Boost last changed, and the boosted steps up to then.
  int64_t StepsAtBoost = 0;
  double EarlierBoostedSteps = 0;
  double BoostedStopSteps = 0;
  std::optional<TracedEdge> StartingLoop;
  uint64_t Landmark = 0;
};

} // namespace hotweave

#endif
