#include "profile/record/trace/kernel/Ring.h"
#include <sys/ioctl.h>
#include <sys/mman.h>

using namespace llvm;

namespace hotweave {

/// By default a user may lock 516 KiB for each processor, for all recorders.
static constexpr size_t LargestSize = 256 << 10, SmallestSize = 16 << 10;
/// Only records with a path are longer, and their paths are not needed.
static constexpr size_t LongestSample = 512;
/// A ring with less room than this may have refused a record.
static constexpr size_t LongestRecord = PATH_MAX + LongestSample;
/// The process, the thread and the time, which end every record but a sample.
static constexpr size_t TrailerSize = 16;

std::unique_ptr<Ring> Ring::create(int Cpu) {
  // An idle event on the recorder itself owns the ring, which thus outlives any
  // recorded thread.
  perf_event_attr Idle = activityEvent();
  Idle.disabled = true;
  Descriptor Owner = openPerfEvent(Idle, OwnThread, Cpu);
  for (size_t Size = LargestSize; Owner && Size >= SmallestSize; Size /= 2) {
    void *Pages = mmap(nullptr, getpagesize() + Size, PROT_READ | PROT_WRITE,
                       MAP_SHARED, Owner.get(), 0);
    if (Pages != MAP_FAILED)
      return std::unique_ptr<Ring>(
          new Ring(Cpu, std::move(Owner), Pages, Size));
  }
  return nullptr;
}

Ring::~Ring() { munmap(Control, getpagesize() + Size); }

Descriptor Ring::open(const perf_event_attr &Event, pid_t Thread) const {
  Descriptor Opened = openPerfEvent(Event, Thread, Cpu);
  if (Opened &&
      ioctl(Opened.get(), PERF_EVENT_IOC_SET_OUTPUT, Owner.get()) != 0)
    return Descriptor();
  return Opened;
}

void Ring::copyOut(uint64_t Offset, void *To, size_t Length) const {
  const char *Data = reinterpret_cast<char *>(Control) + Control->data_offset;
  Offset &= Size - 1;
  size_t BeforeWrap = std::min(Length, Size - Offset);
  std::memcpy(To, Data + Offset, BeforeWrap);
  std::memcpy(static_cast<char *>(To) + BeforeWrap, Data, Length - BeforeWrap);
}

namespace {

/// The start of a sample, and the trailer of any other record.
struct Origin {
  pid_t Process, Thread;
  uint64_t Nanoseconds;

  Clock::time_point time() const {
    return Clock::time_point(std::chrono::nanoseconds(Nanoseconds));
  }
};

/// What follows the header, for the sample_type that PerfEvent.cpp asks for.
/// The fields from Values on may be missing, for a thread with no user state.
struct SampleBody {
  Origin From;
  uint64_t EventId;
  uint64_t Abi;
  decltype(Registers::Values) Values;
  uint64_t StackSpace;
  uint8_t Stack[SampledStackSize];
  uint64_t StackFilled;
};

struct TaskBody {
  pid_t Process, ParentProcess, Thread, ParentThread;
};

} // namespace

static ThreadSample toSample(const SampleBody &Body) {
  ThreadSample Taken{Body.EventId, Body.From.Process, Body.From.Thread,
                     Body.From.time(), Registers{Body.Values}};
  if (Body.StackSpace == SampledStackSize)
    Taken.StackTop.assign(
        Body.Stack, Body.Stack + std::min(Body.StackFilled, SampledStackSize));
  return Taken;
}

static std::optional<RingRecord::Kind> kindOf(const perf_event_header &Header) {
  switch (Header.type) {
  case PERF_RECORD_SWITCH:

    if (!(Header.misc & PERF_RECORD_MISC_SWITCH_OUT))
      return RingRecord::SwitchedIn;
    return Header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT
               ? RingRecord::Preempted
               : RingRecord::WentToSleep;
  case PERF_RECORD_FORK:
    return RingRecord::Started;
  case PERF_RECORD_EXIT:
    return RingRecord::Ended;
  case PERF_RECORD_COMM:
    if (!(Header.misc & PERF_RECORD_MISC_COMM_EXEC))
      return std::nullopt;
    [[fallthrough]];
  case PERF_RECORD_MMAP:
    return RingRecord::CodeChanged;
  default:
    return std::nullopt;
  }
}

void Ring::drain(function_ref<void(const RingRecord &)> Take) {
  uint64_t Head = __atomic_load_n(&Control->data_head, __ATOMIC_ACQUIRE);
  uint64_t Tail = Control->data_tail;
  if (Head == Tail)
    return;
  perf_event_header Header = {};
  for (uint64_t At = Tail; At < Head; At += Header.size) {
    copyOut(At, &Header, sizeof Header);
    uint64_t BodyAt = At + sizeof Header;
    if (Header.type == PERF_RECORD_SAMPLE) {
      SampleBody Body;
      copyOut(BodyAt, &Body, sizeof Body);
      if (Body.Abi != PERF_SAMPLE_REGS_ABI_64)
        continue;
      ThreadSample Taken = toSample(Body);
      Take({RingRecord::Sampled, Taken.Process, Taken.Thread, Taken.Time,
            &Taken});
    } else if (std::optional<RingRecord::Kind> What = kindOf(Header)) {
      Origin From;
      copyOut(At + Header.size - TrailerSize, &From, sizeof From);
      RingRecord Record{*What, From.Process, From.Thread, From.time()};
      // The trailer of a fork names the parent.
      if (What == RingRecord::Started) {
        TaskBody Child;
        copyOut(BodyAt, &Child, sizeof Child);
        Record.Process = Child.Process;
        Record.Thread = Child.Thread;
      }
      Take(Record);
    }
  }
  __atomic_store_n(&Control->data_tail, Head, __ATOMIC_RELEASE);
  // The kernel reports a loss only with its next record, which is too late to
  // tell that a thread has run meanwhile.
  uint64_t Filled =
      __atomic_load_n(&Control->data_head, __ATOMIC_ACQUIRE) - Tail;
  if (Filled + LongestRecord > Size)
    Take({RingRecord::Overflowed, 0, 0, Clock::now()});
}

} // namespace hotweave
