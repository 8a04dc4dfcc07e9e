// All that the tracer does with one thread for one burst: it waits for a
// sample, simulates, lets the thread catch up at each stop, and may then time
// the loop that it found. Between these steps the thread runs freely, and a
// trap waits to sample it again.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_VISIT_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_VISIT_H

#include "profile/record/trace/Burst.h"
#include "profile/record/trace/Ledger.h"
#include "profile/record/trace/kernel/Trap.h"

namespace hotweave {

/// A simulator and its memory. One watcher uses it at a time.
struct Workbench {
  MemoryImage Memory;
  std::unique_ptr<Simulator> Processor;
};

/// A sampled thread that a watcher is keeping off its processor.
struct Hold {
  const ThreadSample &Taken;
  const CodeMap &Map;
  /// Its memory reads the thread's, for as long as the thread stands still.
  Workbench &Bench;
  /// Zero if it is not known. The visit may learn it.
  uint64_t &ThreadPointer;
  /// How long one burst may hold its thread, at all its stops together.
  Seconds Allowance;
  bool MayTimeLoop;
};

class Visit {
public:
  /// The burst will stand for \p Weight of processor time. \p Gap is the
  /// pacer's for this turn.
  Visit(Burst::Rules &Rules, Seconds Weight, Seconds Gap, uint64_t Seed)
      : Gap(Gap), Rules(Rules), Weight(Weight), Seed(Seed) {}

  /// For a visit that does not begin with a tick: the event for its trap.
  perf_event_attr startAfter(const Pick &Picked);
  /// Call it first with each sample of its trap. Returns false if that ends the
  /// visit, and true if the visit wants the thread held.
  bool accept(const ThreadSample &Taken, Ledger &Threads);

  /// Takes the next step. Returns the event for its trap, unless it is over.
  std::optional<perf_event_attr> proceed(const Hold &Held);
  /// Call it if the thread ran on before its trap was set. Returns whether the
  /// trap is still of use.
  bool noteLateTrap();
  /// Call it if the thread could not be held. Returns the event for another
  /// try, unless the visit should be given up.
  std::optional<perf_event_attr> retry();
  /// Call it if the thread cannot be held, or never came to the trap.
  void giveUp();
  /// Adds its burst to \p Counts. Returns the weight that is left for a later
  /// burst of the thread.
  Seconds finish(Tally &Counts);

  Seconds weight() const { return Weight; }
  bool hasBurst() const { return Work.has_value(); }
  uint64_t burstInstructions() const { return Work ? Work->instructions() : 0; }
  uint64_t lapInstructions() const { return Timing ? Timing->foreseen() : 0; }
  /// The thread has gone another way if it runs this long with the trap set.
  Seconds patience() const;

  const Seconds Gap;
  /// In a running process: the events that follow the thread during the visit.
  std::vector<Descriptor> Following;
  /// What it cost to begin. The pacer learns this when the turn ends, or it
  /// would take the costs of all the waiting visits for that of one turn.
  Seconds Preparation{};
  Trap Awaited;
  /// When the trap was set, and the thread's processor time then.
  Clock::time_point SetAt;
  Seconds RanWhenSet{};
  /// The thread's time in its own code since then, as far as ticks have shown.
  Seconds Ticked{};

private:
  enum Stage { Start, CatchingUp, LapStart, LapEnd };

  std::optional<perf_event_attr> advanceBurst(const Hold &Held);
  std::optional<perf_event_attr> startLap(const Hold &Held);

  Burst::Rules &Rules;
  Seconds Weight;
  const uint64_t Seed;
  Stage Next = Start;
  /// Zero unless the visit began with a timer of its own.
  Seconds Period{};
  bool SpansStint = false;
  Seconds HeldFor{};
  unsigned Retries = 0;
  bool WasGivenUp = false;

  std::optional<Burst> Work;
  std::shared_ptr<const CodeMap> FirstMap;
  uint64_t FirstAddress = 0;
  std::optional<Lap> Timing;
};

} // namespace hotweave

#endif
