// Whether and how this machine can trace, and the way in to the Tracer.

#include "profile/record/trace/Tracer.h"
#include "profile/support/Failure.h"
#include "profile/support/Messages.h"
#include "profile/support/Subprocess.h"
#include "llvm/Support/Errno.h"
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace hotweave {

/// The errno of attaching to \p Process, or zero.
static int tryAttaching(pid_t Process) {
  int Cause = 0;
  onOwnThread([&] { Cause = Tracee::attach(Process) ? 0 : errno; });
  return Cause;
}

/// The same for a child of our own, whose memory is read too.
static int tryOnChild() {
  pid_t Child = fork();
  if (Child < 0)
    return errno;
  if (Child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (;;)
      pause();
  }
  int Cause = tryAttaching(Child);
  MemoryImage Memory;
  Memory.reset(Child, {});
  char Byte = 0;
  if (Cause == 0 && !Memory.read(reinterpret_cast<uintptr_t>(&Byte), &Byte, 1))
    Cause = errno;
  kill(Child, SIGKILL);
  waitpid(Child, nullptr, 0);
  return Cause;
}

Error checkTracing(const Workload &Work) {
  MemoryImage Memory;
  if (Error Cause = Simulator::create(Memory).takeError())
    return Cause;
  if (!readsChildren())
    return failure("this kernel does not list children in /proc");
  if (!Work.isAttached()) {
    errno = tryOnChild();
    return errno ? systemFailure("ptrace is forbidden here") : Error::success();
  }
  for (pid_t Process : Work.processes())
    if (int Cause = tryAttaching(Process))
      return failure("ptrace is forbidden for process " + Twine(Process) +
                     ": " + sys::StrError(Cause));
  return Error::success();
}

static Error tryAlarm(Alarm &Trial) {
  constexpr std::chrono::hours Never{24 * 365};
  if (Trial.setTimer(Never))
    return Error::success();
  return systemFailure("perf_event_open is forbidden here");
}

Error checkTracingWithoutInterrupts() {
  Alarm Trial(gettid(), SIGURG);
  return tryAlarm(Trial);
}

Expected<Recording> recordTrace(Workload &Work, BinaryList Files,
                                const TraceSettings &Settings) {
  // This alarm stays set: the kernel patches itself for a system's first perf
  // event, which takes milliseconds and should not fall into a pause.
  Alarm Trial(gettid(), SIGURG);
  bool HasAlarms = true;
  if (Error Cause = tryAlarm(Trial)) {
    std::string Why = toString(std::move(Cause));
    if (Settings.NeverInterrupt)
      return failure("--never-interrupt cannot trace, since " + Why +
                     "; 'hotweave doctor' says how to allow it");
    reportWarning(Why + ", so tracing interrupts system calls: the program may "
                        "see a short count or a late timeout, or EINTR if the "
                        "recorder is killed (--never-interrupt refuses)");
    HasAlarms = false;
  }

  // Orphans stay our descendants, and so within ptrace's reach.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (Error Cause = Work.spawn())
    return Cause;
  return Tracer(Work, Files, Settings, HasAlarms).run();
}

} // namespace hotweave
