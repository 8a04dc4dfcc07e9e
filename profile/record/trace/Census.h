// Finds the threads of running processes or of a cgroup, and their processor
// times, in /proc.
//
// The kernel's records could say the same, but they add to the cost of every
// context switch: several percent of a busy database's throughput.
//
// A census has a thread of its own, since among thousands of threads it takes
// long. That thread works in short slices, so that no request waits long for
// it.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_CENSUS_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_CENSUS_H

#include "profile/record/Workload.h"
#include "profile/record/process/ProcessTree.h"
#include "llvm/ADT/DenseMap.h"
#include <future>
#include <thread>

namespace hotweave {

struct CensusEntry : LivingThread {
  /// Its processor time, and how often it has been given a processor. Both are
  /// zero if the kernel keeps no such figures.
  Seconds Ran{};
  uint64_t Stints = 0;
  /// When these were read.
  Clock::time_point Time;
};

class Census {
public:
  /// Takes all the threads, or during the first census those found so far.
  /// Returns the share of the time that censuses may take from now on.
  using Receiver = std::function<double(std::vector<CensusEntry>)>;

  /// Takes one census after another until it is destroyed.
  Census(const Workload &Work, Receiver Publish);
  Census(const Census &) = delete;
  ~Census();

private:
  void run();
  void take();
  ProcessTree::Finding count(pid_t Process, pid_t Thread);
  void endSliceIfDue();
  bool isStoppedWithin(Seconds Length) const;

  const std::string Cgroup;
  ProcessTree Tree;
  const Receiver Publish;
  /// The census under way, and the one before it by thread.
  std::vector<CensusEntry> Entries;
  llvm::DenseMap<pid_t, CensusEntry> Former;
  size_t Published = 0;
  double Share = 0;
  /// The thread's processor time when its slice began.
  Seconds SliceStart{};

  std::promise<void> Stop;
  std::future<void> Stopped = Stop.get_future();
  std::thread Taker;
};

/// The processes in a cgroup and in those below it, without the recorder.
std::vector<pid_t> processesInCgroup(const std::string &Folder);

} // namespace hotweave

#endif
