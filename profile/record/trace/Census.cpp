#include "profile/record/trace/Census.h"
#include "profile/record/trace/kernel/Scheduling.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include <unistd.h>

using namespace llvm;

namespace hotweave {

static constexpr Seconds SliceLength{200e-6};
/// The share of the time that slices take while a census is under way.
static constexpr double LeastShareOfSlices = 0.1;
static constexpr Seconds LongestGap{30};

std::vector<pid_t> processesInCgroup(const std::string &Folder) {
  std::vector<pid_t> Found;
  if (auto List = MemoryBuffer::getFileAsStream(Folder + "/cgroup.procs"))
    for (StringRef Line : split((*List)->getBuffer(), '\n'))
      if (pid_t Process = 0;
          to_integer(Line, Process, 10) && Process > 0 && Process != getpid())
        Found.push_back(Process);
  std::error_code Cause;
  for (sys::fs::directory_iterator Entry(Folder, Cause), End;
       !Cause && Entry != End; Entry.increment(Cause))
    if (Entry->type() == sys::fs::file_type::directory_file)
      append_range(Found, processesInCgroup(Entry->path()));
  return Found;
}

Census::Census(const Workload &Work, Receiver Publish)
    : Cgroup(Work.Cgroup), Tree(Work.processes()), Publish(std::move(Publish)),
      Taker([this] { run(); }) {}

Census::~Census() {
  Stop.set_value();
  Taker.join();
}

bool Census::isStoppedWithin(Seconds Length) const {
  return Stopped.wait_for(Length) == std::future_status::ready;
}

void Census::run() {
  Clock::time_point Start = Clock::now();
  for (;;) {
    Seconds Before = SliceStart = ownProcessorTime();
    take();
    if (isStoppedWithin(Seconds()))
      return;
    Former.clear();
    for (const CensusEntry &Entry : Entries)
      Former[Entry.Thread] = Entry;
    Share = Publish(std::exchange(Entries, {}));
    // The first few come sooner, since rates are known only from the second on.
    constexpr double FirstGrowth = 3;
    if (isStoppedWithin(std::min<Seconds>(
            {(ownProcessorTime() - Before) / Share,
             FirstGrowth * (Clock::now() - Start), LongestGap})))
      return;
  }
}

void Census::take() {
  auto Look = [this](pid_t Process, pid_t Thread) {
    endSliceIfDue();
    return isStoppedWithin(Seconds()) ? ProcessTree::Enough
                                      : count(Process, Thread);
  };
  if (Cgroup.empty())
    return Tree.scan(Look);
  for (pid_t Process : processesInCgroup(Cgroup))
    for (pid_t Thread : threadsOf(Process))
      if (Look(Process, Thread) == ProcessTree::Enough)
        return;
}

void Census::endSliceIfDue() {
  if (ownProcessorTime() - SliceStart < SliceLength)
    return;
  // Without priority, a first census among busy threads can take many seconds.
  // Bursts need not wait for its end.
  if (Former.empty() && Entries.size() > 2 * Published) {
    Published = Entries.size();
    Share = Publish(Entries);
  }
  isStoppedWithin(SliceLength / std::max(Share, LeastShareOfSlices));
  SliceStart = ownProcessorTime();
}

ProcessTree::Finding Census::count(pid_t Process, pid_t Thread) {
  CensusEntry Entry;
  Entry.Time = Clock::now();
  // The nanoseconds that it ran and that it waited, and its stints.
  std::string Text =
      readProcFile(Process, "task/" + Twine(Thread) + "/schedstat");
  SmallVector<StringRef, 3> Fields;
  SplitString(Text, Fields);
  if (uint64_t Ran = 0; Fields.size() >= 3 && to_integer(Fields[0], Ran) &&
                        to_integer(Fields[2], Entry.Stints))
    Entry.Ran = std::chrono::nanoseconds(Ran);

  // Most threads of a large server have not run, and need no more reading.
  CensusEntry Last = Former.lookup(Thread);
  bool IsIdle =
      Entry.Stints != 0 && Entry.Stints == Last.Stints && Entry.Ran == Last.Ran;
  std::optional<LivingThread> Living =
      IsIdle ? Last : readThread(Process, Thread);
  if (!Living)
    return ProcessTree::Ended;
  static_cast<LivingThread &>(Entry) = *Living;
  Entries.push_back(Entry);
  return IsIdle ? ProcessTree::Idle : ProcessTree::Active;
}

} // namespace hotweave
