// Whether this machine can trace, and the way in to the Tracer.

#include "profile/record/process/ProcessTree.h"
#include "profile/record/trace/Tracer.h"
#include "profile/support/Failure.h"
#include "profile/support/Subprocess.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/MemoryBuffer.h"
#include <sys/prctl.h>

using namespace llvm;

namespace hotweave {

static Error checkReadable(pid_t Process) {
  if (ProcessMemory::open(Process))
    return Error::success();
  return failure("the memory of process " + Twine(Process) +
                 " may not be read (" + sys::StrError(errno) +
                 "; that needs root, or a lower kernel.yama.ptrace_scope)");
}

static Error checkCgroup(const std::string &Folder) {
  if (Descriptor::open(Folder + "/cgroup.procs"))
    return Error::success();
  return failure("'" + Folder +
                 "' is not the folder of a cgroup, such as "
                 "/sys/fs/cgroup/system.slice/NAME.service");
}

Error checkTracing(const Workload &Work) {
  MemoryImage Memory;
  if (Error Cause = Simulator::create(Memory).takeError())
    return Cause;
  if (Error Cause = checkPerfEvents())
    return Cause;
  if (!Work.isAttached())
    return Error::success();
  if (!Work.Cgroup.empty())
    return checkCgroup(Work.Cgroup);
  if (!readsChildren())
    return failure("this kernel does not list children in /proc");
  for (pid_t Process : Work.processes())
    if (Error Cause = checkReadable(Process))
      return Cause;
  return Error::success();
}

Error checkTracingPriority() {
  return RealTimePriority().isGranted()
             ? Error::success()
             : failure("real-time priority is not allowed");
}

Error checkTracingBreakpoints() {
  auto Anywhere = reinterpret_cast<uintptr_t>(&checkTracingBreakpoints);
  if (openPerfEvent(breakpointEvent(Anywhere, 1), OwnThread, AnyCpu))
    return Error::success();
  return systemFailure("cannot set a hardware breakpoint");
}

/// Yama's scope 1 lets a user read the memory of descendants only, and a daemon
/// stays a descendant only if the recorder adopts it.
static bool mustAdoptOrphans() {
  auto Scope =
      MemoryBuffer::getFileAsStream("/proc/sys/kernel/yama/ptrace_scope");
  return Scope && (*Scope)->getBuffer().trim() == "1" &&
         !ProcessMemory::open(getppid());
}

Expected<Recording> recordTrace(Workload &Work, BinaryList Files,
                                const TraceSettings &Settings) {
  if (!Work.isAttached()) {
    if (mustAdoptOrphans())
      prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (Error Cause = Work.spawn())
      return Cause;
    if (Error Cause = checkReadable(Work.id()))
      return Cause;
  }
  return Tracer(Work, Files, Settings).run();
}

} // namespace hotweave
