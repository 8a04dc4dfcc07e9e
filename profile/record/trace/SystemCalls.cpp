#include "profile/record/trace/SystemCalls.h"
#include "llvm/ADT/STLExtras.h"
#include <sys/socket.h>
#include <sys/syscall.h>

using namespace llvm;

namespace hotweave {

/// Results that only the kernel and a tracer see: ERESTARTSYS, ERESTARTNOHAND
/// and ERESTART_RESTARTBLOCK. The last goes on through restart_syscall.
static constexpr int64_t Restart = -512, RestartUnlessHandled = -514,
                         RestartByOtherCall = -516;

bool isRestartable(const SystemCall &Call) {
  switch (Call.Number) {
  case SYS_recvfrom:
    return !(Call.Arguments[3] & MSG_WAITALL);
  case SYS_recvmsg:
    return !(Call.Arguments[2] & MSG_WAITALL);
#ifdef SYS_poll // Newer processors have only the variants below.
  case SYS_epoll_wait:
  case SYS_pause:
  case SYS_poll:
  case SYS_select:
#endif
  case SYS_accept:
  case SYS_accept4:
  case SYS_clock_nanosleep:
  case SYS_epoll_pwait:
  case SYS_epoll_pwait2:
  case SYS_fcntl:
  case SYS_flock:
  case SYS_futex:
  case SYS_mq_timedreceive:
  case SYS_msgrcv:
  case SYS_nanosleep:
  case SYS_ppoll:
  case SYS_pselect6:
  case SYS_read:
  case SYS_readv:
  case SYS_restart_syscall:
  case SYS_rt_sigsuspend:
  case SYS_rt_sigtimedwait:
  case SYS_semop:
  case SYS_semtimedop:
  case SYS_wait4:
  case SYS_waitid:
    return true;
  default:
    return false;
  }
}

bool swapsSignalMask(const SystemCall &Call) {
  switch (Call.Number) {
  case SYS_ppoll:
    return Call.Arguments[3] != 0;
  case SYS_epoll_pwait:
  case SYS_epoll_pwait2:
  case SYS_io_uring_enter:
    return Call.Arguments[4] != 0;
  case SYS_pselect6:
    return Call.Arguments[5] != 0;
  case SYS_rt_sigsuspend:
  case SYS_rt_sigtimedwait:
    return true;
  default:
    return false;
  }
}

bool canFollow(const SystemCall &Call) {
  return !is_contained({SYS_execve, SYS_execveat, SYS_exit, SYS_exit_group,
                        SYS_ptrace, SYS_rt_sigreturn, SYS_clone, SYS_clone3,
#ifdef SYS_vfork
                        SYS_vfork,
#endif
                        SYS_seccomp, SYS_prctl},
                       Call.Number);
}

bool willBlock(const SystemCall &Call, int Signal, MemoryImage &Memory) {
  if (Call.Number != SYS_rt_sigprocmask || Call.Arguments[0] == SIG_UNBLOCK)
    return false;
  SignalSet Wanted = 0;
  Memory.read(Call.Arguments[1], &Wanted, sizeof Wanted);
  return Wanted & only(Signal);
}

bool wasInterrupted(const SystemCall &Call) {
  return Call.Result == -EINTR ||
         (Call.Result >= RestartByOtherCall && Call.Result <= Restart);
}

bool mayBeShort(const SystemCall &Call) {
  if (Call.Result <= 0 || isRestartable(Call))
    return false;
  auto IsBelowArgument = [&](size_t Index) {
    return static_cast<uint64_t>(Call.Result) < Call.Arguments[Index];
  };
  switch (Call.Number) {
  case SYS_getrandom:
    return IsBelowArgument(1);
  case SYS_recvfrom:
  case SYS_recvmmsg:
  case SYS_sendmmsg:
  case SYS_sendto:
  case SYS_tee:
  case SYS_write:
    return IsBelowArgument(2);
  case SYS_sendfile:
    return IsBelowArgument(3);
  case SYS_copy_file_range:
  case SYS_splice:
    return IsBelowArgument(4);
  default:
    return is_contained({SYS_io_getevents, SYS_io_uring_enter, SYS_pwritev2,
                         SYS_recvmsg, SYS_sendmsg, SYS_vmsplice, SYS_writev},
                        Call.Number);
  }
}

void restartIfInterrupted(pid_t Thread, Registers State) {
  std::optional<SystemCall> Call = State.finishedCall();
  if (!Call)
    return;
  // close has released its descriptor even when it fails.
  bool WouldFail = Call->Result == -EINTR && Call->Number != SYS_close;
  // A seccomp filter may not expect restart_syscall, and kill the program.
  bool WouldMakeOtherCall = Call->Result == RestartByOtherCall &&
                            ThreadStatus::read(Thread).HasSeccomp;
  if (WouldFail || WouldMakeOtherCall) {
    State.setResult(RestartUnlessHandled);
    State.write(Thread);
  }
}

} // namespace hotweave
