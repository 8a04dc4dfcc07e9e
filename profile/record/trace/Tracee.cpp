#include "profile/record/trace/Tracee.h"
#include "profile/record/ProcessTree.h"
#include "llvm/ADT/StringExtras.h"
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

using namespace llvm;

namespace hotweave {

static constexpr int CallStop = SIGTRAP | 0x80;
static constexpr int InterruptStop = SIGTRAP | PTRACE_EVENT_STOP << 8;
/// The kernel's own results: restart the call, or do unless a handler runs.
static constexpr int64_t FirstRestartCode = -516, LastRestartCode = -512;
static constexpr int64_t RestartUnlessHandled = -514;

static constexpr Seconds StraysAfter{0.1};

static bool isSignalStop(int Status) { return Status < 0x80; }

static bool isInterruption(int64_t Result) {
  return Result == -EINTR ||
         (Result >= FirstRestartCode && Result <= LastRestartCode);
}

/// A traced thread is woken even by signals that it ignores.
static bool ignores(pid_t Thread, int Signal) {
  std::string Status = readProcFile(Thread, "status");
  auto IsListed = [&](StringRef Field) {
    uint64_t Mask = 0;
    StringRef Digits = StringRef(Status).split(Field).second.ltrim();
    return !Digits.consumeInteger(16, Mask) && (Mask >> (Signal - 1) & 1);
  };
  return IsListed("\nSigIgn:") ||
         (is_contained({SIGCHLD, SIGWINCH, SIGURG, SIGCONT}, Signal) &&
          !IsListed("\nSigCgt:"));
}

/// Whether the call works and returns as usual under a tracer.
static bool canFollow(long Call) {
  return !is_contained({SYS_execve, SYS_execveat, SYS_exit, SYS_exit_group,
                        SYS_ptrace, SYS_rt_sigreturn, SYS_clone, SYS_clone3,
#ifdef SYS_vfork
                        SYS_vfork,
#endif
                        SYS_seccomp, SYS_prctl},
                       Call);
}

bool Tracee::attach(pid_t Thread) {
  return ptrace(PTRACE_SEIZE, Thread, nullptr, PTRACE_O_TRACESYSGOOD) == 0;
}

void Tracee::interrupt(CodeMap Map, double Weight) {
  Current.reset();
  Planned.emplace(std::move(Map), Weight);
  requestStop();
}

void Tracee::requestStop() {
  IsInterrupted = true;
  ptrace(PTRACE_INTERRUPT, Thread, nullptr, nullptr);
}

bool Tracee::hasStrayed() const {
  return isSettled() && Awaits == CallEntry &&
         Clock::now() - Resumed > StraysAfter;
}

void Tracee::endBurst() {
  Planned.reset();
  Current.reset();
}

void Tracee::cutTransferShort() {
  IsHurried = true;
  if (Rest)
    requestStop();
}

bool Tracee::resumeUntil(Stop Next) {
  Awaits = Next;
  Resumed = Clock::now();
  if (Next == Interruption)
    requestStop();
  ptrace(Next == Interruption ? PTRACE_CONT : PTRACE_SYSCALL, Thread, nullptr,
         nullptr);
  return true;
}

/// Calls such as epoll_wait fail at any stop, where others restart.
bool Tracee::release(Registers &State, int Signal) {
  std::optional<SystemCall> Call = State.finishedCall();
  if (Call && Call->Result == -EINTR && Call->Number != SYS_close) {
    State.setResult(RestartUnlessHandled);
    State.write(Thread);
  }
  // If this fails the thread was killed, and its end is reported as usual.
  ptrace(PTRACE_DETACH, Thread, nullptr, Signal);
  return false;
}

bool Tracee::follow(const Registers &State, BurstTools &Tools,
                    Clock::time_point Deadline) {
  return Current &&
         Current->advance(Thread, State, Deadline) == Burst::NeedsSystemCall &&
         canFollow(Tools.Processor->pendingCall()) && resumeUntil(CallEntry);
}

bool Tracee::onTransferStop(int Status, Registers &State) {
  bool IsIgnorable = isSignalStop(Status) && ignores(Thread, Status);
  if (!IsHurried && IsIgnorable)
    return resumeUntil(CallEntry);
  if (Status == CallStop && Awaits == CallEntry) {
    // This stop has used up the interruption that was asked for.
    if (IsHurried)
      requestStop();
    return resumeUntil(CallExit);
  }
  if (Status == CallStop) {
    int64_t Result = State.finishedCall().value_or(SystemCall()).Result;
    if ((isInterruption(Result) || Rest->noteResult(Result)) && !IsHurried) {
      Rest->issue(Thread);
      return resumeUntil(CallEntry);
    }
  }
  Rest->conclude(Thread);
  ptrace(PTRACE_DETACH, Thread, nullptr, isSignalStop(Status) ? Status : 0);
  return false;
}

bool Tracee::onStop(int Status, BurstTools &Tools, CodeMapReader &Maps,
                    Clock::time_point Deadline) {
  std::optional<Registers> State = Registers::read(Thread);
  if (!State)
    return true;
  bool WasInterrupted = std::exchange(IsInterrupted, false);
  if (Rest)
    return onTransferStop(Status, *State);
  SystemCall Call = State->finishedCall().value_or(SystemCall());
  if (Status == CallStop && Awaits == CallEntry) {
    if (WasInterrupted)
      return resumeUntil(Interruption);
    return canFollow(Call.Number) ? resumeUntil(CallExit) : release(*State);
  }
  if (Status != CallStop && Status != InterruptStop)
    return release(*State, isSignalStop(Status) ? Status : 0);

  if (!IsHurried)
    Rest = Transfer::remainderOf(Thread, *State);
  if (Rest) {
    Current.reset();
    Rest->issue(Thread);
    return resumeUntil(CallEntry);
  }
  if (Status == CallStop) {
    // Only a stop on the way to the signal handlers can ask for a restart.
    if (isInterruption(Call.Result))
      return resumeUntil(Interruption);
    if (Current && Call.Number == SYS_mmap && Call.Arguments[2] & PROT_EXEC)
      Current->Map = Maps.read(Thread);
  } else {
    Current.reset();
    // Time in the kernel says nothing about the code after the call.
    if (Planned && !State->isInSystemCall())
      Current.emplace(Tools, std::move(Planned->first), Planned->second);
    Planned.reset();
  }
  return follow(*State, Tools, Deadline) || release(*State);
}

} // namespace hotweave
