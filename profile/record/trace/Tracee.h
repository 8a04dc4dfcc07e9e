// A thread for the time that it is attached: stopping it, following it through
// a burst, and letting it go.
//
// With an alarm, every stop finds the thread in its own code:
//
//   Countdown -> CatchingUp ... -> LapStart -> LapEnd
//
// Without one, the first stop can land anywhere, and so cut a call short:
//
//   Interruption -> CallEntry -> CallExit -> CallEntry ...
//
// Either way nothing is written to its memory and no call is made for it. If
// the recorder dies, the kernel lets the thread run on.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_TRACEE_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_TRACEE_H

#include "profile/record/trace/Alarm.h"
#include "profile/record/trace/Burst.h"
#include "profile/record/trace/ThreadPicker.h"

namespace hotweave {

/// What the program may have noticed.
struct Disturbances {
  /// Calls that may have returned short, by cause.
  uint64_t Interrupted = 0, WokenByIgnoredSignal = 0;
};

class Tracee {
public:
  enum Outcome {
    Resumed,
    Detached,
    /// Its burst is over, and it waits for detach() or repeatAfter().
    Done,
  };

  /// The thread runs on. Leaves errno set if it fails.
  static bool attach(pid_t Thread);

  /// \p Thread has just been attached. Its burst will stand for \p Weight.
  Tracee(std::shared_ptr<WatchedThread> Thread, CodeMap Map, Seconds Weight,
         BurstTools &Tools, Disturbances &Noticed);
  ~Tracee();

  /// Asks for a stop after this much of the thread's processor time. Leaves
  /// errno set if it fails.
  bool stopAfter(Seconds Period, int Signal);
  /// Asks for a stop at once.
  void interrupt();

  /// Handles a stop with this wait status, which has only been peeked at.
  Outcome onStop(int Status, CodeMapReader &Maps, Clock::time_point Deadline);
  Outcome detach(int Signal = 0);
  /// Lets it run, still attached, until another burst after this much time.
  Outcome repeatAfter(Seconds NewPeriod);
  bool canRepeat() const {
    return Bell && !Watched->GetsIgnoredSignals && !Map.Ranges.empty();
  }
  bool isRepeating() const { return IsRepeating; }
  /// When its last stop ended. It may then take the recorder's processor.
  Clock::time_point resumed() const { return ResumedAt; }

  /// For its next burst.
  void setMap(CodeMap NewMap) { Map = std::move(NewMap); }

  /// Call after each scan. Whether to let it go without waiting for a stop.
  bool isUnwanted();
  /// Ends its burst and its alarm, so that the next stop is the last.
  void giveUp();
  /// Whether no stop is on its way that the tracer would have to see to.
  bool isSettled() const;

private:
  enum Stage {
    Nothing,
    Countdown,
    /// It runs for real up to where the simulation can go on.
    CatchingUp,
    LapStart,
    LapEnd,
    /// It takes the signal of an earlier alarm, which it had blocked.
    Retraction,
    Interruption,
    CallEntry,
    CallExit,
  };

  Outcome onAlarm(const Registers &State, CodeMapReader &Maps);
  Outcome onProgramSignal(int Signal, const Registers &State);
  Outcome onInterruption(const Registers &State);
  Outcome onCallStop(const Registers &State, CodeMapReader &Maps);
  Outcome begin(const Registers &State);
  Outcome retract(int Signal);
  Outcome goOn(const Registers &State, CodeMapReader &Maps);
  Outcome advance(const Registers &State);
  Outcome catchUp(Burst::Progress Obstacle);
  Outcome startLap(const Registers &State);
  Outcome resume(Stage Next, int Signal = 0);
  Outcome release(int Signal = 0);

  const std::shared_ptr<WatchedThread> Watched;
  const pid_t Thread;
  BurstTools &Tools;
  Disturbances &Noticed;

  Stage Awaits = Nothing;
  std::optional<Alarm> Bell;
  Seconds Period{};
  Position Rendezvous;
  /// Its own mask, during a retraction.
  SignalSet SavedMask = 0;
  Clock::time_point ResumedAt, Deadline;
  /// Its processor time at the first scan after it was resumed.
  std::optional<Seconds> RanThen;

  CodeMap Map;
  /// What its next burst stands for; zero if none is wanted.
  Seconds Weight;
  bool IsRepeating = false;
  std::optional<Burst> Current;
  std::optional<Lap> Timing;
  /// Whether the call that it is making maps code.
  bool MapsCode = false;
};

} // namespace hotweave

#endif
