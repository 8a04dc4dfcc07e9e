#include "profile/record/trace/kernel/EventSet.h"
#include "profile/record/process/ProcessTree.h"
#include "profile/support/Failure.h"
#include "profile/support/Subprocess.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/Errno.h"
#include <sys/ioctl.h>
#include <sys/resource.h>

using namespace llvm;

namespace hotweave {

/// Each pass over a process's threads finds those that began during the last.
static constexpr unsigned MostPasses = 4;

/// There is an event for each thread and processor. A command has been forked
/// already, so it keeps the limit that it was given.
static void raiseDescriptorLimit() {
  rlimit Limit = {};
  getrlimit(RLIMIT_NOFILE, &Limit);
  Limit.rlim_cur = Limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &Limit);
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

bool EventSet::follow(int Target, unsigned long Flags) {
  perf_event_attr Event = activityEvent();
  Event.inherit = Flags == 0;
  for (const std::unique_ptr<Ring> &Output : Rings) {
    if (Descriptor Opened = Output->open(Event, Target, Flags))
      Activity.push_back(std::move(Opened));
    else if (errno != ENODEV)
      return false;
  }
  return true;
}

Error EventSet::followCommand(pid_t Command) {
  if (!follow(Command, 0))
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

/// A thread that begins meanwhile may both inherit an event and get its own.
/// That does no harm, since the ledger ignores a repeated record.
Error EventSet::followProcesses(ArrayRef<pid_t> Roots) {
  ProcessTree Tree(Roots);
  DenseSet<pid_t> Followed;
  for (unsigned Pass = 0; Pass < MostPasses; ++Pass) {
    size_t Before = Followed.size();
    for (pid_t Thread : Tree.scan()) {
      if (!Followed.insert(Thread).second || follow(Thread, 0))
        continue;
      if (errno == EMFILE)
        return failure("tracing needs a descriptor for each thread and "
                       "processor; raise 'ulimit -Hn', or use --cgroup");
      // A thread may have ended, and a child may belong to another user.
      if (errno != ESRCH && is_contained(Roots, Thread))
        return systemFailure("cannot open a perf event for process " +
                             Twine(Thread));
    }
    if (Followed.size() == Before)
      break;
  }
  return Error::success();
}

Error EventSet::followCgroup(const std::string &Folder) {
  Descriptor Group = Descriptor::open(Folder, O_RDONLY | O_DIRECTORY);
  if (!Group)
    return systemFailure("--cgroup '" + Folder + "'");
  if (follow(Group.get(), PERF_FLAG_PID_CGROUP))
    return Error::success();
  if (isForbidden(errno))
    return failure("--cgroup needs root, CAP_PERFMON, or the sysctl "
                   "kernel.perf_event_paranoid at 0 or less");
  if (errno == EBADF || errno == ENOENT)
    return failure("'" + Folder +
                   "' is not the folder of a cgroup with the perf_event "
                   "controller, such as /sys/fs/cgroup/system.slice/NAME");
  return systemFailure("cannot open a perf event for '" + Folder + "'");
}

Error EventSet::open(const Workload &Work, TickerChoice First) {
  raiseDescriptorLimit();
  if (Error Cause = openRings())
    return Cause;
  if (!Work.Cgroup.empty())
    return followCgroup(Work.Cgroup);
  if (Work.isAttached())
    return followProcesses(Work.processes());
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
