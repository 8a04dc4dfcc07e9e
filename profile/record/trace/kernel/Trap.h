// A timer or a breakpoint that samples one thread once.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_KERNEL_TRAP_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_KERNEL_TRAP_H

#include "profile/record/trace/kernel/Ring.h"

namespace hotweave {

/// An event belongs to one processor, so a trap has one for each on which the
/// thread is likely to run.
class Trap {
public:
  /// Replaces any former events. Returns false, with errno set, if it fails.
  /// Events are not reused, since a breakpoint that has taken its one sample
  /// stays stopped on recent kernels.
  bool open(const perf_event_attr &Event, pid_t Thread,
            llvm::ArrayRef<const Ring *> Rings);
  /// The trap does nothing until it is armed.
  void arm() const;
  bool took(const ThreadSample &Taken) const;
  /// For a timer: the thread's time on that processor until the sample.
  Seconds elapsedUntil(const ThreadSample &Taken) const;

private:
  llvm::SmallVector<std::pair<uint64_t, Descriptor>, 2> EventsById;
};

} // namespace hotweave

#endif
