// Stops a traced thread in its own code, never inside a system call.
//
// A perf event that counts only in user mode sends the thread a signal when it
// overflows, as for any descriptor with O_ASYNC. The tracer takes the stop for
// that signal, and drops it. The event is a timer on the thread's processor
// time, or a breakpoint in a debug register. Neither needs hardware counters or
// changes the thread's memory, and both vanish with the recorder.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_ALARM_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_ALARM_H

#include "profile/record/Workload.h"
#include <linux/perf_event.h>

namespace hotweave {

/// Both are ignored by default, so one that outlives the recorder does no harm.
constexpr int IgnoredAlarmSignals[] = {SIGURG, SIGWINCH};
/// glibc's SIGSETXID, for a worker that blocks every signal. glibc lets no
/// thread block it, and once there are threads it has a handler, which returns
/// at once unless the signal came from its own process.
constexpr int LibrarySignal = 33;
constexpr int AlarmSignals[] = {SIGURG, SIGWINCH, LibrarySignal};

/// Goes off once. Setting it replaces what it was set to.
class Alarm {
public:
  Alarm(pid_t Thread, int Signal) : Thread(Thread), Signal(Signal) {}
  Alarm(const Alarm &) = delete;
  ~Alarm() { cancel(); }

  /// If \p Period ends in the kernel, the timer runs for another. These leave
  /// errno set if they fail.
  bool setTimer(Seconds Period);
  bool setBreakpoint(uint64_t Address);
  /// A signal that it has sent already stays pending.
  void cancel();

  /// The processor time from setting the timer until now, or until it went off.
  Seconds elapsed() const;
  bool sent(const siginfo_t &Received) const;

  const pid_t Thread;
  const int Signal;

private:
  bool set(const perf_event_attr &Event);

  int Descriptor = -1;
  bool IsSet = false;
};

/// For a thread that blocks the alarm's signals: finds a moment at which
/// PTRACE_INTERRUPT will find it in its own code. A timer's interrupt holds the
/// thread for a few microseconds after perf has published the sample.
class Ticker {
public:
  explicit Ticker(pid_t Thread);
  Ticker(const Ticker &) = delete;
  ~Ticker();

  /// Spins until just such a moment. False if none comes soon, because the
  /// thread is in the kernel or has no processor.
  bool awaitTick() const;

private:
  int Descriptor = -1;
  perf_event_mmap_page *Ring = nullptr;
};

} // namespace hotweave

#endif
