// What the kernel's records say about the recorded threads: who ran when and
// where, and whether a sampled thread has stood still since its sample.
//
// A command is followed throughout. A running process is followed only during a
// visit to one of its threads, and its processor times come from a census.
//
// Records of one processor come in order, but those of different processors do
// not, so nothing here depends on the order between them.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_LEDGER_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_LEDGER_H

#include "profile/record/trace/Census.h"
#include "profile/record/trace/kernel/Ring.h"
#include <random>
#include <unordered_map>

namespace hotweave {

struct CodeMap;

/// What holds for a process until it maps other code.
struct ProcessFacts {
  /// Null until it is first needed.
  std::shared_ptr<const CodeMap> Map;
  /// By thread.
  llvm::DenseMap<pid_t, uint64_t> ThreadPointers;
};

/// The winner of a draw.
struct Pick {
  pid_t Process = 0, Thread = 0;
  /// The processor time that its burst stands for.
  Seconds Weight{};
  /// The processor time that it should run before its sample.
  Seconds Countdown{};
  /// Whether the thread goes to sleep and wakes within about that time.
  bool SpansStint = false;
};

class Ledger {
public:
  /// Processors are numbered by their ring's place.
  explicit Ledger(size_t Cpus) : Processors(Cpus) {}

  void note(size_t Cpu, const RingRecord &Record);
  /// Each entry's Cpu must be a ring's place. From the first call on, threads
  /// earn their chances in a draw at the rate that the last census showed.
  void noteCensus(llvm::ArrayRef<CensusEntry> Entries, Clock::time_point Now);
  /// Call it before following a thread anew. It forgets what may have changed
  /// while the thread was not followed.
  void forgetCurrentState(pid_t Process, pid_t Thread);
  /// The samples of that processor since the last call.
  std::vector<ThreadSample> takeSamples(size_t Cpu) {
    return std::exchange(Processors[Cpu].Samples, {});
  }
  /// Whether the thread has run no instruction since the sample, so that its
  /// memory goes with the sample's registers.
  bool isStill(const ThreadSample &Taken) const;

  bool isAlive(pid_t Thread) const;
  /// Whether any thread is running, or has been preempted.
  bool isAnyAwake() const;
  /// Its processor time in this recording, up to its last switch.
  Seconds ran(pid_t Thread) const;
  /// The processors on which it has lately run.
  llvm::SmallVector<size_t> recentCpus(pid_t Thread) const;
  /// A reader may keep the result; the ledger replaces it once it is outdated.
  std::shared_ptr<ProcessFacts> factsOf(pid_t Process);

  /// Processor time that was meant to get a burst, and has not had it.
  void owe(pid_t Thread, Seconds Weight);
  Seconds owed(pid_t Thread) const;

  /// Notes that a timer took its sample at this expiry, the earlier ones having
  /// found the thread in the kernel. Returns the share of the thread's time
  /// that is spent in its own code.
  double noteExpiry(pid_t Thread, double Nth);

  /// A round is the time between two draws. \p End must be chosen at random.
  void beginRound(Clock::time_point Start, Clock::time_point End);
  /// Returns the processor time that all threads used in it.
  Seconds endRound(Clock::time_point Now);
  /// Picks among the threads that are \p Eligible, in proportion to the
  /// processor time that they have used since they last took part. This is
  /// lottery scheduling in reverse: the winner stands for the time of all.
  std::optional<Pick> draw(llvm::function_ref<bool(pid_t Thread)> Eligible,
                           std::mt19937_64 &Random);
  /// Call it instead of draw() for a round that a ticker has covered.
  void cancelDraw();

private:
  struct WatchedThread {
    pid_t Process = 0;
    Clock::time_point LastSwitchIn, LastRecord;
    Seconds Ran{}, Credit{}, Owed{};
    /// How long it runs between two sleeps, as for a server's request: the
    /// moving average, and Ran at its last sleep.
    Seconds Stint{}, RanAtSleep{};
    /// The processors of its latest switches, as a ring.
    std::array<uint16_t, 8> Cpus = {};
    uint64_t Switches = 0;
    bool IsAsleep = false, IsNew = false, HasEnded = false;
    bool RanAtRoundEnd = false;
    double MeanExpiries = 0;
    /// What the last census said, and its share of a processor before that.
    std::optional<CensusEntry> Counted;
    double Rate = 0;
  };
  struct Processor {
    /// Zero if no recorded thread is running.
    pid_t Running = 0;
    /// Up to when that thread's time has been counted.
    Clock::time_point Counted;
    std::vector<ThreadSample> Samples;
  };

  const WatchedThread *find(pid_t Thread) const;
  static void noteCpu(WatchedThread &Thread, size_t Cpu);
  void shareRatesAmongAwake(llvm::ArrayRef<CensusEntry> Entries);
  void countRun(Processor &Where, Clock::time_point Until);
  void noteSwitchIn(size_t Cpu, WatchedThread &Thread,
                    const RingRecord &Record);
  bool isPrompt(Seconds Delay);
  void noteSwitchOut(Processor &Where, WatchedThread &Thread,
                     const RingRecord &Record);

  std::vector<Processor> Processors;
  std::unordered_map<pid_t, WatchedThread> Threads;
  llvm::DenseMap<pid_t, std::shared_ptr<ProcessFacts>> Processes;
  Clock::time_point LastOverflow, RoundStart, RoundEnd;
  std::optional<Clock::time_point> LastCensus;
  Seconds RanInRound{};
  /// From a sample to the preemption. It starts at a guess.
  Seconds UsualDelay{16e-6};
};

} // namespace hotweave

#endif
