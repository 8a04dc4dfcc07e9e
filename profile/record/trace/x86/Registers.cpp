// A stopped thread's registers, through ptrace.

#include "profile/record/trace/Processor.h"
#include <sys/ptrace.h>

namespace hotweave {

std::optional<Registers> Registers::read(pid_t Thread) {
  Registers Result;
  if (ptrace(PTRACE_GETREGS, Thread, nullptr, &Result.Values) != 0)
    return std::nullopt;
  return Result;
}

void Registers::write(pid_t Thread) const {
  ptrace(PTRACE_SETREGS, Thread, nullptr, &Values);
}

bool Registers::isInSystemCall() const {
  return static_cast<int64_t>(Values.orig_rax) >= 0;
}

std::optional<SystemCall> Registers::finishedCall() const {
  // SYSCALL leaves its return address in RCX. The two differ once the kernel
  // has moved the thread, to restart the call or to run a signal handler.
  if (!isInSystemCall() || Values.rcx != Values.rip)
    return std::nullopt;
  return SystemCall{
      static_cast<long>(Values.orig_rax),
      {Values.rdi, Values.rsi, Values.rdx, Values.r10, Values.r8, Values.r9},
      static_cast<int64_t>(Values.rax)};
}

void Registers::setResult(int64_t Result) { Values.rax = Result; }

Position Registers::position() const { return {Values.rip, Values.rsp}; }

} // namespace hotweave
