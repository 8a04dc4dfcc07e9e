#include "profile/record/process/PerfAccess.h"
#include "profile/record/Recording.h"
#include "profile/support/Failure.h"
#include "profile/support/Subprocess.h"
#include <sys/syscall.h>

using namespace llvm;

namespace hotweave {

perf_event_attr userEvent(uint32_t Type, uint64_t Config) {
  perf_event_attr Event = {};
  Event.size = sizeof Event;
  Event.type = Type;
  Event.config = Config;
  Event.exclude_kernel = true;
  Event.exclude_hv = true;
  return Event;
}

Descriptor openPerfEvent(const perf_event_attr &Event, pid_t Thread, int Cpu) {
  constexpr int NoGroup = -1;
  return Descriptor(syscall(SYS_perf_event_open, &Event, Thread, Cpu, NoGroup,
                            PERF_FLAG_FD_CLOEXEC));
}

bool isForbidden(int Errno) {
  return Errno == EACCES || Errno == EPERM || Errno == ENOSYS;
}

Error checkPerfEvents() {
  if (openPerfEvent(userEvent(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK),
                    OwnThread, AnyCpu))
    return Error::success();
  if (!isForbidden(errno))
    return systemFailure("cannot open a perf event");
  return failure("perf_event_open is forbidden here (set the sysctl "
                 "kernel.perf_event_paranoid to 2 or less, and give a "
                 "container --cap-add=PERFMON)");
}

} // namespace hotweave
