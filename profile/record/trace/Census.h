// Finds the threads of running processes or of a cgroup, and their processor
// times, in /proc.
//
// The kernel's records could say the same, but they add to the cost of every
// context switch: several percent of a busy database's throughput.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_CENSUS_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_CENSUS_H

#include "profile/record/Workload.h"
#include "profile/record/process/ProcessTree.h"

namespace hotweave {

struct CensusEntry : LivingThread {
  /// Its processor time, and how often it has been given a processor. Both are
  /// zero if the kernel keeps no such figures.
  Seconds Ran{};
  uint64_t Stints = 0;
};

class Census {
public:
  explicit Census(const Workload &Work)
      : Cgroup(Work.Cgroup), Tree(Work.processes()) {}

  std::vector<CensusEntry> take();

private:
  const std::string Cgroup;
  ProcessTree Tree;
};

/// The processes in a cgroup and in those below it, without the recorder.
std::vector<pid_t> processesInCgroup(const std::string &Folder);

} // namespace hotweave

#endif
