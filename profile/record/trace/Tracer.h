// Records branches without hardware help.
//
// At random moments the tracer picks a thread (ThreadPicker), attaches and has
// it stop in its own code (Tracee, Alarm), simulates its next few thousand
// instructions on a copy of its state (Burst), counts their branches (Tally)
// and lets it go. The Pacer keeps the pauses within the user's bounds. A thread
// that is not picked is not attached, so its forks, execs and signals cost
// nothing.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_TRACER_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_TRACER_H

#include "profile/record/trace/Pacer.h"
#include "profile/record/trace/Tracee.h"
#include <set>

namespace hotweave {

/// Runs \p Action on a new thread, and returns once all that it attached to is
/// free again. PTRACE_DETACH needs a stop, which would wake a sleeping thread;
/// the end of the tracing thread does not.
void onOwnThread(llvm::function_ref<void()> Action);

class Tracer {
public:
  Tracer(Workload &Work, BinaryList Files, const TraceSettings &Settings,
         bool HasAlarms);

  llvm::Expected<Recording> run();

private:
  void traceUntilOneIsUnwanted();
  void look(Seconds Gap);
  void visit(const Pick &Picked);
  Tracee *attach(const Pick &Picked, CodeMap &&Map);
  void stopByAlarm(const Pick &Picked, CodeMap Map, int Signal);
  void stopByInterruption(const Pick &Picked, CodeMap Map);
  bool handleEvents();
  void handleStop(pid_t Thread, int Status, Clock::time_point Since);
  Tracee::Outcome repeatOrDetach(pid_t Thread, Tracee &Held);
  void settle();
  void addMessages(Recording &Result) const;

  Workload &Work;
  const bool HasAlarms, NeverInterrupt;
  Pacer Pace;
  CodeMapReader Maps;
  ThreadPicker Threads;
  BurstTools Tools;
  Disturbances Noticed;
  std::map<pid_t, Tracee> Attached;
  bool HasUnwanted = false;

  Clock::time_point LastLook;
  Seconds SpentAtLastLook{}, RanSinceBurst{};

  uint64_t Attempts = 0, Refusals = 0;
  /// The errno of the last alarm that could not be set.
  int AlarmFailure = 0;
  /// Those that block the alarm's signals.
  std::set<pid_t> ThreadsWithoutAlarm;
};

} // namespace hotweave

#endif
