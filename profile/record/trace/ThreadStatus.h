// What /proc tells about a thread. Reading it does not touch the thread.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_THREADSTATUS_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_THREADSTATUS_H

#include "profile/record/Workload.h"
#include "profile/record/trace/Processor.h"

namespace hotweave {

/// Signal N is bit N - 1, as in the kernel.
using SignalSet = uint64_t;
constexpr SignalSet only(int Signal) { return SignalSet(1) << (Signal - 1); }

struct ThreadStatus {
  /// All is empty if the thread has gone.
  static ThreadStatus read(pid_t Thread);

  /// Pending includes those sent to the whole process.
  SignalSet Pending = 0, Blocked = 0, Caught = 0;
  /// By request or by default.
  SignalSet Ignored = 0;
  bool HasSeccomp = false;
  /// How many more real-time signals its user may have queued.
  uint64_t QueueRoom = 0;
};

struct ThreadTimes {
  /// Zero if the thread has gone, or the kernel keeps no such times.
  static ThreadTimes read(pid_t Thread);

  /// While the thread stays on a processor, this lags by up to a clock tick.
  Seconds Ran{};
  /// Ready to run, but without a processor.
  Seconds Waited{};
  /// How often it was given a processor.
  uint64_t Stints = 0;
};

/// The call in which the thread sleeps, if it does. It has no result yet.
std::optional<SystemCall> readSleepingCall(pid_t Thread);

} // namespace hotweave

#endif
