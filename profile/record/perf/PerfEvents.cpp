// Tries whether the kernel and the processor can give what perf would ask for.

#include "profile/record/Recording.h"
#include "profile/record/process/PerfAccess.h"
#include "profile/support/Failure.h"
#include "profile/support/Subprocess.h"
#include "llvm/ADT/ScopeExit.h"
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

namespace hotweave {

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
  if (Error Cause = checkPerfEvents())
    return Cause;
  perf_event_attr Cycles =
      userEvent(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
  Cycles.sample_period = 1000000;
  Cycles.sample_type = PERF_SAMPLE_BRANCH_STACK;
  Cycles.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER;
  Descriptor Event = openPerfEvent(Cycles, OwnThread, AnyCpu);
  if (!Event)
    return failure("this machine has no hardware branch records");
  return givesEmptyStacks(Event.get())
             ? failure("this machine's hardware branch records are empty")
             : checkPerf();
}

Error checkSampling() {
  if (Error Cause = checkPerfEvents())
    return Cause;
  return checkPerf();
}

} // namespace hotweave
