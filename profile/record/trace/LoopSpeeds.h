// Corrects the counts of slow loops.
//
// Bursts start by time but are measured in instructions, so a loop that waits
// for memory at every turn gets many times its share of them. The remedy is
// inverse probability weighting, which needs the loop's real speed. A lap
// measures that: simulate ahead, let the thread run for a moment, and see which
// of the simulated states it has got to.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_LOOPSPEEDS_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_LOOPSPEEDS_H

#include "profile/record/trace/CodeMap.h"
#include "profile/record/trace/Edge.h"
#include <mutex>

namespace hotweave {

class Lap {
public:
  /// How long the thread should run.
  static constexpr Seconds Length{50e-6};

  /// Simulates from the state that \p Processor has loaded. The loop passes
  /// \p Landmark at each turn.
  Lap(Simulator &Processor, const CodeMap &Map, uint64_t Landmark,
      Clock::time_point Deadline);

  size_t foreseen() const { return Foreseen; }
  /// The time per instruction, if the thread took \p Elapsed to reach the state
  /// with this state hash. Zero if it outran the simulation, and nothing if
  /// the simulation was too short to tell or the thread has left the loop.
  std::optional<Seconds> finish(uint64_t StateHash, Seconds Elapsed) const;

private:
  bool staysInLoop(size_t Steps) const;

  size_t Foreseen = 0;
  /// Nothing for a step after which some register was unknown.
  std::vector<std::optional<uint64_t>> StateHashes;
  /// The steps at which the landmark came.
  std::vector<size_t> Turns;
};

/// Any thread may call its methods.
class LoopSpeeds {
public:
  /// One of its edges stands for a loop.
  using Loop = const TracedEdge &;

  /// Call once for each burst that starts in the loop.
  bool wantsLap(Loop Which);
  void noteLap(Loop Which, Seconds PerInstruction);

  /// The factor for a burst that starts in the loop; 1 unless it is slow.
  double weightOf(Loop Which) const;
  size_t slowLoops() const;

private:
  struct History {
    uint64_t Bursts = 0;
    /// The latest few.
    llvm::SmallVector<Seconds> Laps;

    double weight() const;
  };

  mutable std::mutex Lock;
  llvm::DenseMap<TracedEdge, History> Loops;
};

} // namespace hotweave

#endif
