// Chooses the threads for the next bursts, by the processor time that they
// used.
//
// This is lottery scheduling in reverse. A thread earns credit as it runs. A
// draw picks threads in proportion to their credit, and the winners' bursts
// stand for the credit of all. So a thread that sleeps at nearly every look is
// still picked for the time that it ran in between.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_THREADPICKER_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_THREADPICKER_H

#include "profile/record/ProcessTree.h"
#include "profile/record/trace/ThreadStatus.h"
#include <map>
#include <memory>
#include <random>

namespace hotweave {

/// What the recorder has learnt about a thread.
class WatchedThread {
public:
  explicit WatchedThread(pid_t Id) : Id(Id) {}

  /// Reads its times and, if need be, what it waits for. \p Gap is the time
  /// since the last look.
  void observe(char State, Seconds Gap);

  bool isRunning() const { return IsRunning; }
  /// Whether it sleeps in a call that would return short if it were woken.
  bool isInTransfer() const { return IsInTransfer; }
  bool hasTransferred() const { return LastTransfer.has_value(); }
  /// Whether the last two looks both found it running.
  bool isBusy() const { return IsBusy; }
  Seconds ran() const { return Times.Ran; }
  /// How long it has lately run between two sleeps: a server's request.
  Seconds stint() const { return Stint; }

  /// A program sets its signal mask as it starts, and would then find the
  /// signal of an alarm pending that was set before.
  bool isStarting() const;
  /// Whether to attach now. Without alarms the stop would be an interruption.
  bool isApproachable(bool HasAlarms);
  /// The signal for an alarm, or zero if it blocks them just now.
  int chooseSignal();
  /// An alarm's signal that was pending but blocked at that time, or zero.
  int blockedAlarm() const;
  /// Whether it seems to block them for good.
  bool takesNoAlarm() const { return TakesNoAlarm; }

  /// A stop found it in a call that is not restartable.
  void noteTransfer();
  /// Its alarm went off after this many periods, the others ending in the
  /// kernel.
  void notePeriods(double Periods);
  /// The part of its processor time that it spends in its own code.
  double userShare() const { return 1 / MeanPeriods; }

  const pid_t Id;
  /// Processor time that no burst stands for yet.
  Seconds Credit{};
  bool IsAttached = false;
  /// Such signals are dropped at once, unless the thread is traced: then they
  /// wake it, and only a restartable call survives that unchanged.
  bool GetsIgnoredSignals = false;
  /// Alarm signals that could not be sent, or brought no stop.
  SignalSet Swallowed = 0;
  /// How often in a row a Ticker has waited for it in vain.
  unsigned MissedTicks = 0;

private:
  void earnCredit(Seconds Gap);
  SignalSet usableSignals() const;
  void readMask();

  const Clock::time_point FirstSeen = Clock::now();
  bool IsNew = true, IsRunning = false, IsBusy = false;
  ThreadTimes Times;
  Seconds Stint{};
  /// The point in its processor time up to which it has had credit.
  Seconds Credited{};

  /// In a restartable call.
  bool IsWaiting = false;
  bool IsInTransfer = false, WasInTransfer = false, HasSwappedMask = false;
  std::optional<Clock::time_point> LastTransfer;

  /// The last reading of its mask, and its processor time then.
  std::optional<ThreadStatus> Status;
  Seconds RanAtReading{};
  /// The alarm signals that it has ever blocked singly, and so has a use for.
  SignalSet InUse = 0;
  /// The readings in a row that left no signal for an alarm.
  unsigned ReadingsWithoutSignal = 0;
  /// How many more must show a free signal before it is believed.
  unsigned Doubt = 0;
  bool TakesNoAlarm = false;
  double MeanPeriods = 1;
};

struct Pick {
  std::shared_ptr<WatchedThread> Thread;
  /// The processor time that its burst stands for.
  Seconds Weight{};
};

class ThreadPicker {
public:
  ThreadPicker(llvm::ArrayRef<pid_t> Roots, bool HasAlarms)
      : Tree(Roots), HasAlarms(HasAlarms) {}

  /// Finds new threads, forgets the dead and observes the others.
  void scan(Seconds Gap);
  bool isAlive(pid_t Thread) const { return Threads.count(Thread); }
  /// Whether the last scan found this thread busy, and no other running.
  bool isOnlyBusy(pid_t Thread) const { return Thread == OnlyBusy; }
  /// Picks up to \p Count threads that are not attached.
  std::vector<Pick> draw(unsigned Count, std::mt19937_64 &Random);

private:
  ProcessTree Tree;
  const bool HasAlarms;
  std::map<pid_t, std::shared_ptr<WatchedThread>> Threads;
  pid_t OnlyBusy = 0;
  /// The threads that ended while they were still starting.
  uint64_t ShortLives = 0;
};

} // namespace hotweave

#endif
