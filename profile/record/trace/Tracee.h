// A thread for the short time that it is attached: stopping it, following it
// through a burst, and letting it go with no sign of the stop.
//
// Nothing is written to its memory and no trap is armed, so if the recorder
// dies the kernel just lets it run on.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_TRACEE_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_TRACEE_H

#include "profile/record/trace/Burst.h"
#include "profile/record/trace/Transfer.h"

namespace hotweave {

class Tracee {
public:
  /// The thread runs on. Leaves errno set if it fails.
  static bool attach(pid_t Thread);

  explicit Tracee(pid_t Thread) : Thread(Thread) {}

  /// Whether it could be left to itself now, with nothing to repair.
  bool isSettled() const { return !IsInterrupted && !Rest; }
  /// Whether the system call that its burst foresaw has failed to come.
  bool hasStrayed() const;

  /// Asks for a stop, at which a burst of this weight begins.
  void interrupt(CodeMap Map, double Weight);
  void endBurst();
  /// Lets an unfinished transfer return what it has moved so far.
  void cutTransferShort();

  /// Handles a stop with this wait status. False once the thread is let go.
  bool onStop(int Status, BurstTools &Tools, CodeMapReader &Maps,
              Clock::time_point Deadline);

private:
  enum Stop { Interruption, CallEntry, CallExit };

  bool onTransferStop(int Status, Registers &State);
  bool follow(const Registers &State, BurstTools &Tools,
              Clock::time_point Deadline);
  void requestStop();
  bool resumeUntil(Stop Next);
  bool release(Registers &State, int Signal = 0);

  const pid_t Thread;
  Stop Awaits = Interruption;
  std::optional<std::pair<CodeMap, double>> Planned;
  std::optional<Burst> Current;
  std::optional<Transfer> Rest;
  Clock::time_point Resumed;
  bool IsInterrupted = false, IsHurried = false;
};

} // namespace hotweave

#endif
