#include "profile/record/trace/kernel/EventSet.h"
#include "profile/support/Failure.h"
#include "profile/support/Subprocess.h"
#include <sys/ioctl.h>
#include <sys/resource.h>

using namespace llvm;

namespace hotweave {

/// Many threads may have events on every processor. A command has been forked
/// already, so it keeps the limit that it was given.
static size_t raiseDescriptorLimit() {
  rlimit Limit = {};
  getrlimit(RLIMIT_NOFILE, &Limit);
  Limit.rlim_cur = Limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &Limit);
  return Limit.rlim_cur;
}

/// Each takes two descriptors for every processor. Half of the limit is left
/// for other uses.
size_t EventSet::mostTraps() const {
  constexpr size_t Fewest = 4, Most = 1024;
  return std::clamp(DescriptorLimit / 2 / (2 * Rings.size()), Fewest, Most);
}

Error EventSet::openRings() {
  for (int Cpu = 0, Cpus = sysconf(_SC_NPROCESSORS_CONF); Cpu < Cpus; ++Cpu) {
    if (std::unique_ptr<Ring> Next = Ring::create(Cpu))
      Rings.push_back(std::move(Next));
    else if (errno == EPERM)
      return failure("too little memory may be locked for perf's buffers; "
                     "raise 'ulimit -l' or kernel.perf_event_mlock_kb");
    else if (errno != ENODEV)
      return systemFailure("cannot make a perf buffer");
  }
  return Error::success();
}

std::vector<Descriptor> EventSet::follow(pid_t Thread,
                                         bool WithDescendants) const {
  perf_event_attr Event = activityEvent();
  Event.inherit = WithDescendants;
  std::vector<Descriptor> Opened;
  for (const std::unique_ptr<Ring> &Output : Rings)
    if (!Opened.emplace_back(Output->open(Event, Thread)))
      return {};
  return Opened;
}

Error EventSet::followCommand(pid_t Command) {
  Activity = follow(Command, /*WithDescendants=*/true);
  if (Activity.empty())
    return systemFailure("cannot open a perf event for the command");
  for (auto [Choice, Period] : enumerate(TickerPeriods)) {
    perf_event_attr Event = timerEvent(Period);
    Event.inherit = true;
    Event.enable_on_exec = Ticking == Choice;
    for (const std::unique_ptr<Ring> &Output : Rings) {
      Descriptor Opened = Output->open(Event, Command);
      if (!Opened)
        return systemFailure("cannot open a perf timer for the command");
      uint64_t Id = idOf(Opened);
      Tickers.try_emplace(Id, Ticker{Choice, std::move(Opened)});
    }
  }
  return Error::success();
}

Error EventSet::open(const Workload &Work, TickerChoice First) {
  DescriptorLimit = raiseDescriptorLimit();
  if (Error Cause = openRings())
    return Cause;
  if (Work.isAttached())
    return Error::success();
  Ticking = First;
  return followCommand(Work.id());
}

void EventSet::switchTicker(TickerChoice Next) {
  if (Next == Ticking)
    return;
  // These two requests reach every inherited copy too.
  for (const Ticker &Each : make_second_range(Tickers))
    if (Each.Choice == Ticking || Each.Choice == Next)
      ioctl(Each.Event.get(),
            Each.Choice == Next ? PERF_EVENT_IOC_ENABLE
                                : PERF_EVENT_IOC_DISABLE,
            0);
  Ticking = Next;
}

std::optional<Seconds> EventSet::tickPeriodOf(const ThreadSample &Taken) const {
  auto Found = Tickers.find(Taken.EventId);
  if (Found == Tickers.end())
    return std::nullopt;
  return TickerPeriods[Found->second.Choice];
}

} // namespace hotweave
