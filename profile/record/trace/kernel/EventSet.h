// The events that last for a whole recording: each processor's ring, and for a
// command its tickers and the reports of what its threads do.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_KERNEL_EVENTSET_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_KERNEL_EVENTSET_H

#include "profile/record/trace/kernel/Ring.h"

namespace hotweave {

class EventSet {
public:
  /// A ticker is a periodic timer that every thread of a command inherits. The
  /// period of an inherited timer cannot be changed, so there are several.
  static constexpr Seconds TickerPeriods[] = {Seconds(80e-6), Seconds(400e-6)};
  /// An index into TickerPeriods, or nothing for no ticker.
  using TickerChoice = std::optional<size_t>;

  /// A command must be held before its exec, at which \p First starts to tick.
  llvm::Error open(const Workload &Work, TickerChoice First);

  RingList rings() const { return Rings; }
  /// Has one thread's activity reported for as long as the result is kept.
  /// Returns nothing, with errno set, if it fails.
  std::vector<Descriptor> follow(pid_t Thread, bool WithDescendants) const;
  /// How many threads can be followed and have a trap at once.
  size_t mostTraps() const;
  bool hasTickers() const { return !Tickers.empty(); }
  TickerChoice ticker() const { return Ticking; }
  void switchTicker(TickerChoice Next);
  /// Nothing unless a ticker took the sample.
  std::optional<Seconds> tickPeriodOf(const ThreadSample &Taken) const;

private:
  struct Ticker {
    size_t Choice;
    Descriptor Event;
  };

  llvm::Error openRings();

  llvm::Error followCommand(pid_t Command);

  std::vector<std::unique_ptr<Ring>> Rings;
  std::vector<Descriptor> Activity;
  /// By event ID.
  llvm::DenseMap<uint64_t, Ticker> Tickers;
  TickerChoice Ticking;
  size_t DescriptorLimit = 0;
};

} // namespace hotweave

#endif
