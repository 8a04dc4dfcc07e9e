// One processor's ring buffer, to which the kernel writes the records of all
// our events on that processor.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_KERNEL_RING_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_KERNEL_RING_H

#include "profile/record/trace/kernel/PerfEvent.h"
#include "profile/record/trace/simulator/Processor.h"
#include "llvm/ADT/SmallVector.h"

namespace hotweave {

/// A thread's state at one moment, in its own code.
struct ThreadSample {
  uint64_t EventId = 0;
  pid_t Process = 0, Thread = 0;
  Clock::time_point Time;
  Registers State;
  llvm::SmallVector<uint8_t, SampledStackSize> StackTop;
  /// Whether the thread lost its processor at once. The ledger sets this.
  bool WasPreempted = false;
};

struct RingRecord {
  enum Kind {
    Sampled,
    SwitchedIn,
    Preempted,
    WentToSleep,
    Started,
    Ended,
    /// The process has mapped code, or executed a program.
    CodeChanged,
    /// The ring was so full that records before this time may be missing.
    Overflowed,
  };

  Kind What = Sampled;
  pid_t Process = 0, Thread = 0;
  Clock::time_point Time;
  /// Only for Sampled.
  const ThreadSample *Taken = nullptr;
};

class Ring {
public:
  /// Null, with the cause in errno, if it fails.
  static std::unique_ptr<Ring> create(int Cpu);
  Ring(const Ring &) = delete;
  ~Ring();

  /// Opens an event for a thread on this processor, which writes here. Leaves
  /// the cause in errno if it fails.
  Descriptor open(const perf_event_attr &Event, pid_t Thread) const;
  /// Passes on the new records, and frees their space.
  void drain(llvm::function_ref<void(const RingRecord &)> Take);

  int cpu() const { return Cpu; }
  /// It polls as readable after a sample, and whenever half the ring has
  /// filled.
  int descriptor() const { return Owner.get(); }

private:
  Ring(int Cpu, Descriptor Owner, void *Pages, size_t Size)
      : Cpu(Cpu), Owner(std::move(Owner)),
        Control(static_cast<perf_event_mmap_page *>(Pages)), Size(Size) {}
  void copyOut(uint64_t Offset, void *To, size_t Length) const;

  const int Cpu;
  const Descriptor Owner;
  perf_event_mmap_page *const Control;
  /// Of the records' area, which follows the control page.
  const size_t Size;
};

using RingList = llvm::ArrayRef<std::unique_ptr<Ring>>;

} // namespace hotweave

#endif
