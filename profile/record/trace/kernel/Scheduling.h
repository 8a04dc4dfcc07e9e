// How the kernel schedules the calling thread, and how much it has run.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_KERNEL_SCHEDULING_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_KERNEL_SCHEDULING_H

#include "profile/record/Workload.h"
#include <sched.h>

namespace hotweave {

/// While it lasts, the thread has real-time priority if that is allowed. It
/// takes the lowest, so as to yield to all other such work.
class RealTimePriority {
public:
  RealTimePriority();
  RealTimePriority(const RealTimePriority &) = delete;
  ~RealTimePriority();

  bool isGranted() const { return IsGranted; }

private:
  int FormerPolicy = SCHED_OTHER;
  sched_param Former = {};
  bool IsGranted = false;
};

/// Helps an ordinary thread to preempt others when it wakes.
void askForShortSlices();
bool pinTo(int Cpu);
Seconds ownProcessorTime();

} // namespace hotweave

#endif
