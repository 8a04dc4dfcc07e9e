#include "profile/record/trace/Alarm.h"
#include <fcntl.h>
#include <linux/hw_breakpoint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace hotweave {

static constexpr Seconds TickPeriod{50e-6};
static constexpr Seconds LongestSpin{500e-6};
/// A tick that is seen later than this may be over.
static constexpr Seconds FreshTick{0.3e-6};

static perf_event_attr userModeEvent(uint32_t Type, uint64_t Period) {
  perf_event_attr Event = {};
  Event.size = sizeof Event;
  Event.type = Type;
  Event.sample_period = Period;
  Event.wakeup_events = 1;
  Event.exclude_kernel = true;
  Event.exclude_hv = true;
  return Event;
}

static perf_event_attr timerEvent(Seconds Period) {
  perf_event_attr Event = userModeEvent(
      PERF_TYPE_SOFTWARE,
      std::chrono::duration_cast<std::chrono::nanoseconds>(Period).count());
  Event.config = PERF_COUNT_SW_CPU_CLOCK;
  return Event;
}

static int openEvent(const perf_event_attr &Event, pid_t Thread) {
  constexpr int AnyProcessor = -1, NoGroup = -1;
  return syscall(SYS_perf_event_open, &Event, Thread, AnyProcessor, NoGroup,
                 PERF_FLAG_FD_CLOEXEC);
}

bool Alarm::set(const perf_event_attr &Event) {
  cancel();
  perf_event_attr Disabled = Event;
  Disabled.disabled = true;
  // Without its handler that signal is fatal. Before Linux 5.13 this fails.
  Disabled.remove_on_exec = Signal == LibrarySignal;
  Descriptor = openEvent(Disabled, Thread);
  IsSet = Descriptor >= 0;
  f_owner_ex Owner = {F_OWNER_TID, Thread};
  // REFRESH enables the event for that many overflows.
  return IsSet && fcntl(Descriptor, F_SETOWN_EX, &Owner) == 0 &&
         fcntl(Descriptor, F_SETSIG, Signal) == 0 &&
         fcntl(Descriptor, F_SETFL, O_ASYNC) == 0 &&
         ioctl(Descriptor, PERF_EVENT_IOC_REFRESH, 1) == 0;
}

bool Alarm::setTimer(Seconds Period) { return set(timerEvent(Period)); }

bool Alarm::setBreakpoint(uint64_t Address) {
  perf_event_attr Event = userModeEvent(PERF_TYPE_BREAKPOINT, 1);
  Event.bp_type = HW_BREAKPOINT_X;
  Event.bp_addr = Address;
  Event.bp_len = sizeof(long);
  return set(Event);
}

/// The descriptor's number is kept, to know the signal by.
void Alarm::cancel() {
  if (std::exchange(IsSet, false))
    close(Descriptor);
}

Seconds Alarm::elapsed() const {
  uint64_t Count = 0;
  if (!IsSet || read(Descriptor, &Count, sizeof Count) != sizeof Count)
    return {};
  return std::chrono::nanoseconds(Count);
}

bool Alarm::sent(const siginfo_t &Received) const {
  return Received.si_signo == Signal && Received.si_fd == Descriptor &&
         (Received.si_code == POLL_HUP || Received.si_code == POLL_IN);
}

/// A page of header, and one of samples that nobody reads.
static size_t ringSize() { return size_t(2) * getpagesize(); }

Ticker::Ticker(pid_t Thread)
    : Descriptor(openEvent(timerEvent(TickPeriod), Thread)) {
  void *Pages = mmap(nullptr, ringSize(), PROT_READ, MAP_SHARED, Descriptor, 0);
  if (Pages != MAP_FAILED)
    Ring = static_cast<perf_event_mmap_page *>(Pages);
}

Ticker::~Ticker() {
  if (Ring)
    munmap(Ring, ringSize());
  if (Descriptor >= 0)
    close(Descriptor);
}

bool Ticker::awaitTick() const {
  if (!Ring)
    return false;
  auto Head = [&] {
    return __atomic_load_n(&Ring->data_head, __ATOMIC_ACQUIRE);
  };
  Clock::time_point Start = Clock::now(), BeforeLastRead = Start;
  for (uint64_t Seen = Head(); BeforeLastRead - Start < LongestSpin;) {
    Clock::time_point BeforeRead = Clock::now();
    uint64_t Former = std::exchange(Seen, Head());
    if (Seen != Former && Clock::now() - BeforeLastRead < FreshTick)
      return true;
    BeforeLastRead = BeforeRead;
  }
  return false;
}

} // namespace hotweave
