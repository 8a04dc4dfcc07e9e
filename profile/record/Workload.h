// The command or processes being recorded: starting it, passing signals on to
// it, and knowing when the recording is over.

#ifndef HOTWEAVE_PROFILE_RECORD_WORKLOAD_H
#define HOTWEAVE_PROFILE_RECORD_WORKLOAD_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include <chrono>
#include <csignal>
#include <map>
#include <optional>
#include <vector>

namespace hotweave {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

class Workload {
public:
  explicit Workload(std::vector<std::string> Command)
      : Command(std::move(Command)) {}
  /// Without \p Duration it lasts until the processes end or a signal comes.
  Workload(std::vector<pid_t> Running, std::optional<Seconds> Duration)
      : Running(std::move(Running)), Duration(Duration) {}
  Workload(const Workload &) = delete;
  ~Workload();

  /// Runs \p Record in a child process and returns its exit status. The user's
  /// signals reach the waiting parent, which relays them. That lets the
  /// recorder tell them from signals to the whole group, and clean up if the
  /// parent is killed.
  int runShielded(llvm::function_ref<int()> Record);

  /// Makes the command's process and holds it before exec. \p Prepare runs in
  /// it, and leaves errno set if it returns false. It does nothing if a
  /// process is held already.
  llvm::Error spawn(llvm::function_ref<bool()> Prepare = nullptr);
  /// Lets the command go, or starts the clock for a running process.
  llvm::Error release();

  /// Sleeps until a child changes state, a signal comes or \p Limit is up.
  void await(Seconds Limit);
  /// Reaps the command if it has ended, and any orphans that were adopted. The
  /// recorder must have no other children.
  void reapChildren();
  void awaitEnd();
  bool hasStarted() const { return Start != Clock::time_point(); }
  /// Whether a signal has asked the recording to end.
  bool isInterrupted() const { return Interrupted; }
  bool isOver() const;
  /// Whether the parent was killed, so that nobody wants the result.
  bool isAbandoned() const { return Abandoned; }

  bool isAttached() const { return Command.empty(); }
  /// The command's process.
  pid_t id() const { return Id; }
  /// The processes that were named, or else the command's.
  std::vector<pid_t> processes() const {
    return isAttached() ? Running : std::vector<pid_t>{Id};
  }
  /// As a shell gives it; zero until the command has ended.
  int exitStatus() const { return Status.value_or(0); }

  std::vector<std::string> Command;
  /// The folder of a cgroup, whose processes are recorded in place of Running.
  std::string Cgroup;
  /// Told now and then how long the recording has lasted.
  std::function<void(Seconds)> ShowProgress;

private:
  [[noreturn]] void becomeCommand(int Channel,
                                  llvm::function_ref<bool()> Prepare);
  void handle(const siginfo_t &Signal);

  pid_t Id = 0;
  std::vector<pid_t> Running;
  std::optional<Seconds> Duration;
  std::optional<int> Status;
  Clock::time_point Start, LastProgress;
  /// A socket to the held command, which closes when it executes.
  int Gate = -1;
  bool Interrupted = false, Abandoned = false;
  sigset_t OriginalMask = {};
  struct sigaction OriginalChildAction = {};
  /// When each signal last came straight to this process.
  std::map<int, Clock::time_point> Received;
};

} // namespace hotweave

#endif
