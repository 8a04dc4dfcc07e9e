// Tries whether the kernel and the processor can give what perf would ask for.

#include "profile/record/Recording.h"
#include "profile/support/Failure.h"
#include "profile/support/Subprocess.h"
#include "llvm/ADT/ScopeExit.h"
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

using namespace llvm;

namespace hotweave {

/// Samples this thread's own code. Returns a descriptor, or -1 with errno.
static int openEvent(perf_event_attr Event) {
  Event.size = sizeof Event;
  Event.sample_period = 1000000;
  Event.exclude_kernel = true;
  Event.exclude_hv = true;
  return static_cast<int>(
      syscall(SYS_perf_event_open, &Event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
}

static bool isForbidden(int Errno) {
  return Errno == EACCES || Errno == EPERM || Errno == ENOSYS;
}

static Error checkPerf() {
  return Subprocess::run({"perf", "--version"}).takeError();
}

/// Some virtual machines accept the event, and then deliver empty stacks. No
/// sample at all proves nothing: a hybrid processor's small cores give none.
static bool givesEmptyStacks(int Event) {
  size_t PageSize = getpagesize();
  void *Ring =
      mmap(nullptr, 2 * PageSize, PROT_READ | PROT_WRITE, MAP_SHARED, Event, 0);
  if (Ring == MAP_FAILED)
    return false;
  scope_exit Unmap([&] { munmap(Ring, 2 * PageSize); });
  constexpr unsigned Rounds = 4000000;
  for (volatile unsigned Round = 0; Round < Rounds; Round = Round + 1)
    ;

  struct Sample {
    perf_event_header Header;
    uint64_t Branches;
  };
  const auto *Control = static_cast<const perf_event_mmap_page *>(Ring);
  const char *Records = static_cast<const char *>(Ring) + PageSize;
  uint64_t Written = __atomic_load_n(&Control->data_head, __ATOMIC_ACQUIRE);
  bool SawSample = false;
  for (uint64_t At = 0; At + sizeof(Sample) <= std::min(Written, PageSize);) {
    const auto *Next = reinterpret_cast<const Sample *>(Records + At);
    if (Next->Header.type == PERF_RECORD_SAMPLE && Next->Branches != 0)
      return false;
    SawSample |= Next->Header.type == PERF_RECORD_SAMPLE;
    At += Next->Header.size;
  }
  return SawSample;
}

Error checkBranchStacks() {
  perf_event_attr Cycles = {};
  Cycles.type = PERF_TYPE_HARDWARE;
  Cycles.config = PERF_COUNT_HW_CPU_CYCLES;
  Cycles.sample_type = PERF_SAMPLE_BRANCH_STACK;
  Cycles.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER;
  int Event = openEvent(Cycles);
  if (Event < 0)
    return failure(isForbidden(errno)
                       ? "perf events are not permitted here"
                       : "this machine has no hardware branch records");
  bool IsEmpty = givesEmptyStacks(Event);
  close(Event);
  return IsEmpty ? failure("this machine's hardware branch records are empty")
                 : checkPerf();
}

Error checkSampling() {
  perf_event_attr Timer = {};
  Timer.type = PERF_TYPE_SOFTWARE;
  Timer.config = PERF_COUNT_SW_CPU_CLOCK;
  int Event = openEvent(Timer);
  if (Event < 0)
    return isForbidden(errno) ? failure("perf events are not permitted here")
                              : systemFailure("cannot open a perf event");
  close(Event);
  return checkPerf();
}

} // namespace hotweave
