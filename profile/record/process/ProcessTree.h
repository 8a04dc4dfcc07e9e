// Follows processes and their descendants through /proc, without touching them.

#ifndef HOTWEAVE_PROFILE_RECORD_PROCESS_PROCESSTREE_H
#define HOTWEAVE_PROFILE_RECORD_PROCESS_PROCESSTREE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Twine.h"
#include <set>
#include <sys/types.h>
#include <vector>

namespace hotweave {

struct LivingThread {
  pid_t Process = 0, Thread = 0;
  /// Whether it runs or is ready to, and the processor that it last ran on.
  bool IsAwake = false;
  int Cpu = 0;
};

std::vector<LivingThread> livingThreadsOf(pid_t Process);

class ProcessTree {
public:
  explicit ProcessTree(llvm::ArrayRef<pid_t> Roots)
      : Processes(Roots.begin(), Roots.end()) {}

  /// Finds new children, forgets the dead, and returns the living threads.
  /// An orphan stays in the tree.
  std::vector<LivingThread> scan();
  /// As of the last scan.
  const std::set<pid_t> &processes() const { return Processes; }

private:
  std::set<pid_t> Processes;
};

/// Whether the kernel gives what scan() needs.
bool readsChildren();

/// The text of /proc/ID/NAME; empty if it cannot be read.
std::string readProcFile(pid_t Id, const llvm::Twine &Name);

} // namespace hotweave

#endif
