// The threads that hold a sampled thread still, by taking its processor.
//
// Each is pinned to one processor and sleeps on its ring. A sample wakes it,
// and the scheduler preempts the sampled thread in its favour.
//
// A real-time watcher always wins. Without that right, the scheduler lets a
// thread preempt only while it has had no more than its fair share. So each
// processor then gets several watchers on one epoll descriptor: if one is kept
// waiting, the next sample wakes another.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_KERNEL_WATCHERS_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_KERNEL_WATCHERS_H

#include "profile/record/trace/kernel/Ring.h"
#include <thread>

namespace hotweave {

class Watchers {
public:
  Watchers() = default;
  Watchers(const Watchers &) = delete;
  ~Watchers() { stop(); }

  /// \p OnWake gets the ring's place in \p Rings. Returns once each watcher has
  /// run on its processor. The calling thread is set to wake promptly too.
  llvm::Error start(RingList Rings, std::function<void(size_t)> OnWake);
  void stop();

  bool isRealTime() const { return IsRealTime; }
  /// Whether the recorder may run on the processor of this ring.
  bool reaches(size_t RingPlace) const { return IsPinned[RingPlace]; }

private:
  void addWatcher(size_t RingPlace, int Cpu);
  void watch(size_t RingPlace, int Wait, bool HasPriority);

  std::function<void(size_t)> Serve;
  Descriptor StopSignal;
  /// An epoll descriptor for each ring.
  std::vector<Descriptor> Waits;
  std::vector<std::thread> Threads;
  std::vector<bool> IsPinned;
  bool IsRealTime = false;
};

} // namespace hotweave

#endif
