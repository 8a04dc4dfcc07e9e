#include "profile/record/trace/kernel/Watchers.h"
#include "profile/record/trace/kernel/Scheduling.h"
#include "profile/support/Subprocess.h"
#include <future>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>

using namespace llvm;

namespace hotweave {

/// Without real-time priority, each processor gets up to this many watchers,
/// and a very large machine fewer.
static constexpr size_t MostForEachCpu = 8, FewestForEachCpu = 2,
                        MostInAll = 512;
/// A watcher that has worked for less than this has hardly used its share.
static constexpr Seconds WorkBeforeRest{40e-6}, LongestRest{1e-3};

void Watchers::watch(size_t RingPlace, int Wait, bool HasPriority) {
  for (epoll_event Ready = {};;) {
    if (epoll_wait(Wait, &Ready, 1, -1) != 1)
      continue;
    if (Ready.data.fd == StopSignal.get())
      return;
    Clock::time_point Start = Clock::now();
    Serve(RingPlace);
    // epoll wakes the thread that waited last. One that has just had its share
    // of the processor rests, so that the next sample goes to another.
    Seconds Worked = Clock::now() - Start;
    if (!HasPriority && Worked > WorkBeforeRest)
      std::this_thread::sleep_for(std::min(Worked, LongestRest));
  }
}

void Watchers::addWatcher(size_t RingPlace, int Cpu) {
  std::promise<void> Placed;
  std::future<void> HasBeenPlaced = Placed.get_future();
  int Wait = Waits[RingPlace].get();
  Threads.emplace_back([=, Placed = std::move(Placed)]() mutable {
    // One that may not run there still keeps the ring from filling.
    IsPinned[RingPlace] = pinTo(Cpu);
    std::optional<RealTimePriority> Priority;
    bool HasPriority = IsPinned[RingPlace] && Priority.emplace().isGranted();
    IsRealTime |= HasPriority;
    Placed.set_value();
    watch(RingPlace, Wait, HasPriority);
  });
  HasBeenPlaced.wait();
}

static bool addToWait(const Descriptor &Wait, int Watched, uint32_t Events) {
  epoll_event Readable = {Events, {}};
  Readable.data.fd = Watched;
  return epoll_ctl(Wait.get(), EPOLL_CTL_ADD, Watched, &Readable) == 0;
}

Error Watchers::start(RingList Rings, std::function<void(size_t)> OnWake) {
  Serve = std::move(OnWake);
  StopSignal = Descriptor(eventfd(0, EFD_CLOEXEC));
  IsPinned.resize(Rings.size());
  size_t ForEachCpu =
      std::clamp(MostInAll / Rings.size(), FewestForEachCpu, MostForEachCpu);
  // The watchers inherit these two settings.
  askForShortSlices();
  prctl(PR_SET_TIMERSLACK, 1);
  for (auto [Place, Watched] : enumerate(Rings)) {
    const Descriptor &Wait = Waits.emplace_back(epoll_create1(EPOLL_CLOEXEC));
    // A sample wakes just one watcher, being edge-triggered. The stop wakes
    // all.
    if (!addToWait(Wait, Watched->descriptor(), EPOLLIN | EPOLLET) ||
        !addToWait(Wait, StopSignal.get(), EPOLLIN))
      return systemFailure("cannot wait for perf events");
    addWatcher(Place, Watched->cpu());
    if (IsPinned[Place] && !IsRealTime)
      for (size_t Count = 1; Count < ForEachCpu; ++Count)
        addWatcher(Place, Watched->cpu());
  }
  return Error::success();
}

void Watchers::stop() {
  eventfd_write(StopSignal.get(), 1);
  for (std::thread &Watcher : std::exchange(Threads, {}))
    Watcher.join();
}

} // namespace hotweave
