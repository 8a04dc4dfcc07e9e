#include "profile/record/trace/kernel/PerfEvent.h"
#include "profile/record/trace/simulator/Processor.h"
#include <linux/hw_breakpoint.h>
#include <sys/ioctl.h>

namespace hotweave {

static perf_event_attr timedEvent(uint32_t Type) {
  perf_event_attr Event = userEvent(Type);
  Event.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  Event.sample_id_all = true;
  // Times must be comparable between processors, and with Clock.
  Event.use_clockid = true;
  Event.clockid = CLOCK_MONOTONIC;
  return Event;
}

perf_event_attr activityEvent() {
  perf_event_attr Event = timedEvent(PERF_TYPE_SOFTWARE);
  Event.config = PERF_COUNT_SW_DUMMY;
  Event.context_switch = Event.task = Event.mmap = true;
  Event.comm = Event.comm_exec = true;
  return Event;
}

static perf_event_attr samplingEvent(uint32_t Type, uint64_t Period) {
  perf_event_attr Event = timedEvent(Type);
  Event.disabled = true;
  Event.sample_period = Period;
  Event.wakeup_events = 1;
  Event.sample_type |=
      PERF_SAMPLE_ID | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  Event.sample_regs_user = Registers::Mask;
  Event.sample_stack_user = SampledStackSize;
  return Event;
}

perf_event_attr timerEvent(Seconds Period) {
  perf_event_attr Event = samplingEvent(
      PERF_TYPE_SOFTWARE,
      std::chrono::duration_cast<std::chrono::nanoseconds>(Period).count());
  Event.config = PERF_COUNT_SW_CPU_CLOCK;
  return Event;
}

perf_event_attr breakpointEvent(uint64_t Address, uint64_t Nth) {
  perf_event_attr Event = samplingEvent(PERF_TYPE_BREAKPOINT, Nth);
  Event.bp_type = HW_BREAKPOINT_X;
  Event.bp_addr = Address;
  Event.bp_len = sizeof(long);
  return Event;
}

uint64_t idOf(const Descriptor &Event) {
  uint64_t Id = 0;
  ioctl(Event.get(), PERF_EVENT_IOC_ID, &Id);
  return Id;
}

} // namespace hotweave
