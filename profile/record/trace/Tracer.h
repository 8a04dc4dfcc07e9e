// Records branches without hardware help, and without attaching to the program,
// signalling it or writing to it.
//
// A perf timer samples a thread's registers and wakes a watcher, which takes
// the thread's processor (kernel/). The watcher simulates the thread's next few
// thousand instructions on a copy of its state (Visit, Burst, simulator/) and
// counts their branches (Tally). The kernel's context-switch records prove that
// the thread stood still while its memory was copied (Ledger). The Pacer keeps
// the pauses within the user's bounds.
//
// Samples come in one of two ways. While turns are close together, a ticker in
// every thread of a command offers them. Otherwise, and always for running
// processes (Census), the main thread draws one thread for each turn and sets a
// timer on it alone.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_TRACER_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_TRACER_H

#include "profile/record/trace/Ledger.h"
#include "profile/record/trace/Pacer.h"
#include "profile/record/trace/Visit.h"
#include "profile/record/trace/kernel/EventSet.h"
#include "profile/record/trace/kernel/InheritingMutex.h"
#include "profile/record/trace/kernel/Scheduling.h"
#include "profile/record/trace/kernel/Watchers.h"

namespace hotweave {

class Tracer {
public:
  /// A command must have been spawned, and not yet released.
  Tracer(Workload &Work, BinaryList Files, const TraceSettings &Settings);

  llvm::Expected<Recording> run();

private:
  /// A method that takes the held lock may release it for a while.
  using Guard = std::unique_lock<InheritingMutex>;

  // The main thread's part, in Tracer.cpp.
  llvm::Error prepare();
  void runRounds();
  void runRound();
  void measureLoad(Seconds Ran, Seconds Unpaused);
  EventSet::TickerChoice chooseTicker() const;
  void aim(const Pick &Picked, Seconds Gap, Guard &Held);
  void endStrayVisits(Guard &Held);
  void addMessages(Recording &Result) const;

  /// The census thread calls this, as a Census::Receiver.
  double noteCensus(std::vector<CensusEntry> Entries);

  // The watchers' part, in Holding.cpp.
  void serve(size_t Cpu);
  void takeTick(const ThreadSample &Tick, Seconds Period, Guard &Held);
  void takeTrap(const ThreadSample &Taken, Guard &Held);
  void hold(const ThreadSample &Taken, std::unique_ptr<Visit> Current,
            Guard &Held);
  void missHold(pid_t Thread, std::unique_ptr<Visit> Current, Guard &Held);
  bool attachMemory(MemoryImage &Memory, const CodeMap &Map,
                    const ThreadSample &Taken);

  // Used by both.
  void drainRings();
  std::shared_ptr<const CodeMap> mapOf(pid_t Thread, ProcessFacts &Facts,
                                       Guard &Held, bool ReadsAgain = false);
  void noteTrapFailure(int Errno);
  void setTrap(pid_t Thread, std::unique_ptr<Visit> Current,
               const perf_event_attr &Event, const ThreadSample *HeldAt,
               Guard &Held);
  void finish(pid_t Thread, std::unique_ptr<Visit> Current, Guard &Held);
  void giveUp(pid_t Thread, std::unique_ptr<Visit> Current, Guard &Held);
  /// How much time the program's threads together spend in their own code while
  /// one of the pacer's seconds passes.
  double tickRate() const { return Parallelism * UserShare; }
  bool isOutOfBudget() const;

  Workload &Work;
  EventSet Events;
  Burst::Rules Rules;

  /// Guards Maps, since identifying a new file can take long.
  std::mutex MapsLock;
  CodeMapReader Maps;

  /// Guards the members below. Nobody simulates while holding it.
  InheritingMutex Lock;
  std::optional<Ledger> Threads;
  Pacer Pace;
  Tally Counts;
  std::mt19937_64 Random;
  /// The idle ones, with the most recently used last.
  std::vector<std::unique_ptr<Workbench>> Benches;
  /// By thread: the visits whose trap is set.
  llvm::DenseMap<pid_t, std::unique_ptr<Visit>> Waiting;
  /// Moving averages: how many processors the program kept busy between pauses,
  /// and how often a round ended with any of its threads awake.
  double Parallelism = 1, AwakeShare = 1;
  /// The moving average of the share of processor time that is spent outside
  /// the kernel, where ticks can come, and those ticks in this round.
  double UserShare = 1;
  Seconds TickedInRound{};
  /// How much of a gap is left before the next tick becomes a turn.
  double UntilTurn = 0;

  uint64_t Bursts = 0, BurstInstructions = 0, LapInstructions = 0;
  uint64_t Holds = 0, MissedHolds = 0;
  /// The errno of the last trap that could not be set.
  int TrapFailure = 0;
  /// Whether the program ran on a processor that the recorder may not use.
  bool RanOutOfReach = false;

  /// This comes last, so that its threads end before the rest is destroyed.
  Watchers Holders;
};

} // namespace hotweave

#endif
