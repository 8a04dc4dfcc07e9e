#include "profile/record/trace/kernel/Scheduling.h"
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace hotweave {

RealTimePriority::RealTimePriority() {
  pthread_getschedparam(pthread_self(), &FormerPolicy, &Former);
  sched_param Lowest = {sched_get_priority_min(SCHED_FIFO)};
  IsGranted = pthread_setschedparam(pthread_self(), SCHED_FIFO, &Lowest) == 0;
}

RealTimePriority::~RealTimePriority() {
  if (IsGranted)
    pthread_setschedparam(pthread_self(), FormerPolicy, &Former);
}

namespace {

/// The kernel's struct sched_attr, which older C libraries do not declare.
struct SchedulingAttributes {
  uint32_t Size, Policy;
  uint64_t Flags;
  int32_t Nice;
  uint32_t Priority;
  uint64_t Slice, Deadline, Period;
};

} // namespace

/// A waking thread may preempt one that has a longer slice. The slice should
/// still outlast a burst, so it is only a little shorter than the default.
/// Before Linux 6.12 the slice reads as zero, and cannot be chosen.
void askForShortSlices() {
  SchedulingAttributes Own = {};
  if (syscall(SYS_sched_getattr, 0, &Own, sizeof Own, 0) != 0)
    return;
  Own.Policy = SCHED_OTHER;
  Own.Priority = 0;
  Own.Slice = Own.Slice * 3 / 4;
  syscall(SYS_sched_setattr, 0, &Own, 0);
}

bool pinTo(int Cpu) {
  std::vector<cpu_set_t> Set(Cpu / CPU_SETSIZE + 1);
  size_t Size = Set.size() * sizeof(cpu_set_t);
  CPU_SET_S(Cpu, Size, Set.data());
  return sched_setaffinity(0, Size, Set.data()) == 0;
}

Seconds ownProcessorTime() {
  timespec Now = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &Now);
  return std::chrono::seconds(Now.tv_sec) +
         std::chrono::nanoseconds(Now.tv_nsec);
}

} // namespace hotweave
