// The three kinds of perf event that tracing uses. None needs hardware
// counters, and none sends a signal: each only writes records to a ring.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_KERNEL_PERFEVENT_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_KERNEL_PERFEVENT_H

#include "profile/record/Workload.h"
#include "profile/record/process/PerfAccess.h"

namespace hotweave {

/// How many bytes from the top of the stack a sample holds.
constexpr size_t SampledStackSize = 256;

/// Reports context switches, forks, exits, execs and new mappings of code.
perf_event_attr activityEvent();
/// Samples a thread after each \p Period of its processor time, unless it is in
/// the kernel at that moment. It starts disabled.
perf_event_attr timerEvent(Seconds Period);
/// Samples a thread when it is about to run the instruction at \p Address for
/// the \p Nth time. It uses a debug register, and starts disabled.
perf_event_attr breakpointEvent(uint64_t Address, uint64_t Nth);

/// The number that marks the event's samples, and those of its inherited
/// copies.
uint64_t idOf(const Descriptor &Event);

} // namespace hotweave

#endif
