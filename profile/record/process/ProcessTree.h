// Follows processes and their descendants through /proc, without touching them.

#ifndef HOTWEAVE_PROFILE_RECORD_PROCESS_PROCESSTREE_H
#define HOTWEAVE_PROFILE_RECORD_PROCESS_PROCESSTREE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Twine.h"
#include <optional>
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

/// Nothing if the thread has ended.
std::optional<LivingThread> readThread(pid_t Process, pid_t Thread);
/// In a scattered order, so that the first few are a fair sample.
std::vector<pid_t> threadsOf(pid_t Process);

class ProcessTree {
public:
  explicit ProcessTree(llvm::ArrayRef<pid_t> Roots)
      : Processes(Roots.begin(), Roots.end()) {}

  /// What a scan's visitor has found out about a thread.
  enum Finding {
    Ended,
    /// It has not run since the last scan, so it has no new children.
    Idle,
    Active,
    /// Ends the scan.
    Enough,
  };
  using Visitor = llvm::function_ref<Finding(pid_t Process, pid_t Thread)>;

  /// Finds new children and forgets the dead. An orphan stays in the tree.
  void scan();
  void scan(Visitor Look);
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
