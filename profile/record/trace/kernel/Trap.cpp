#include "profile/record/trace/kernel/Trap.h"
#include "llvm/ADT/STLExtras.h"
#include <sys/ioctl.h>

using namespace llvm;

namespace hotweave {

bool Trap::open(const perf_event_attr &Event, pid_t Thread,
                ArrayRef<const Ring *> Rings) {
  EventsById.clear();
  for (const Ring *Output : Rings) {
    Descriptor Opened = Output->open(Event, Thread);
    if (!Opened)
      return false;
    uint64_t Id = idOf(Opened);
    EventsById.emplace_back(Id, std::move(Opened));
  }
  return true;
}

void Trap::arm() const {
  constexpr int SamplesUntilDisabled = 1;
  for (const Descriptor &Event : make_second_range(EventsById))
    ioctl(Event.get(), PERF_EVENT_IOC_REFRESH, SamplesUntilDisabled);
}

bool Trap::took(const ThreadSample &Taken) const {
  return is_contained(make_first_range(EventsById), Taken.EventId);
}

Seconds Trap::elapsedUntil(const ThreadSample &Taken) const {
  uint64_t Count = 0;
  for (const auto &[Id, Event] : EventsById)
    if (Id == Taken.EventId && read(Event.get(), &Count, sizeof Count) > 0)
      break;
  return std::chrono::nanoseconds(Count);
}

} // namespace hotweave
