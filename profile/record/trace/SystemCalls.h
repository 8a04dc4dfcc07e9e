// What the tracer needs to know about system calls.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_SYSTEMCALLS_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_SYSTEMCALLS_H

#include "profile/record/trace/ThreadStatus.h"

namespace hotweave {

/// Whether the call only waits, and has done nothing yet if it is woken early.
/// Any other may have moved part of its data by then, and returns short.
bool isRestartable(const SystemCall &Call);

/// Whether the thread sleeps in it under another signal mask than it runs with.
bool swapsSignalMask(const SystemCall &Call);

/// Whether the call works and returns as usual under a tracer.
bool canFollow(const SystemCall &Call);

/// Whether \p Call, about to be made in \p Memory, will block \p Signal.
bool willBlock(const SystemCall &Call, int Signal, MemoryImage &Memory);

/// Whether a signal or a stop made the finished call give up.
bool wasInterrupted(const SystemCall &Call);

/// Whether the finished call may have moved only part of its data.
bool mayBeShort(const SystemCall &Call);

/// Has the kernel make an interrupted call again, just as the thread made it,
/// unless a signal handler runs first. The kernel does that by itself for most
/// calls, but not for epoll_wait and its like. The thread must be in a stop for
/// a signal or for PTRACE_INTERRUPT.
void restartIfInterrupted(pid_t Thread, Registers State);

} // namespace hotweave

#endif
