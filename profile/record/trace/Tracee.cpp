#include "profile/record/trace/Tracee.h"
#include "profile/record/trace/SystemCalls.h"
#include <cmath>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

using namespace llvm;

namespace hotweave {

static constexpr int CallStop = SIGTRAP | 0x80;
static constexpr int InterruptStop = SIGTRAP | PTRACE_EVENT_STOP << 8;

/// A thread that runs this much longer than foreseen has gone another way.
static constexpr Seconds StraysAfter{0.02};
/// Time enough for a ready thread to get a processor and reach its call.
static constexpr Seconds EntryComesWithin{0.1};
static constexpr Seconds ShortestPeriod{20e-6};
/// A lap in a slow loop fetches a page every few instructions.
static constexpr std::chrono::milliseconds LongestLapPause{3};

static bool isSignalStop(int Status) { return Status < 0x80; }

static bool mayReturnShort(const Registers &State) {
  std::optional<SystemCall> Call = State.finishedCall();
  return Call && mayBeShort(*Call);
}

/// Until the tracer has waited for a signal's stop, its death delivers the
/// signal; from then on its death drops the signal.
static void consumeStop(pid_t Thread) {
  siginfo_t Unused = {};
  waitid(P_PID, Thread, &Unused, WSTOPPED | WNOHANG | __WALL);
}

static bool isFromSomeAlarm(const siginfo_t &Signal) {
  return is_contained(AlarmSignals, Signal.si_signo) &&
         Signal.si_code == POLL_HUP;
}

static bool hasAlarmPending(pid_t Thread, int Signal) {
  siginfo_t Queue[16];
  __ptrace_peeksiginfo_args Wanted = {0, 0, std::size(Queue)};
  long Count = ptrace(PTRACE_PEEKSIGINFO, Thread, &Wanted, Queue);
  return any_of(ArrayRef(Queue, std::max(Count, 0L)),
                [&](const siginfo_t &Next) {
                  return Next.si_signo == Signal && isFromSomeAlarm(Next);
                });
}

bool Tracee::attach(pid_t Thread) {
  return ptrace(PTRACE_SEIZE, Thread, nullptr, PTRACE_O_TRACESYSGOOD) == 0;
}

Tracee::Tracee(std::shared_ptr<WatchedThread> NewThread, CodeMap Map,
               Seconds Weight, BurstTools &Tools, Disturbances &Noticed)
    : Watched(std::move(NewThread)), Thread(Watched->Id), Tools(Tools),
      Noticed(Noticed), Map(std::move(Map)), Weight(Weight) {
  Watched->IsAttached = true;
}

Tracee::~Tracee() {
  Watched->IsAttached = false;
  // Its repeated bursts stand for the time that it ran while attached.
  if (IsRepeating)
    Watched->Credit = {};
}

bool Tracee::stopAfter(Seconds NewPeriod, int Signal) {
  Period = NewPeriod;
  if (!Bell.emplace(Thread, Signal).setTimer(Period))
    return false;
  Awaits = Countdown;
  return true;
}

void Tracee::interrupt() {
  ptrace(PTRACE_INTERRUPT, Thread, nullptr, nullptr);
  Awaits = Interruption;
}

// A request to ptrace fails only if the thread has been killed. Its end is then
// reported as usual, so these need not check.

Tracee::Outcome Tracee::resume(Stage Next, int Signal) {
  Awaits = Next;
  ResumedAt = Clock::now();
  RanThen.reset();
  bool StopsAtCalls = Next == CallEntry || Next == CallExit;
  ptrace(StopsAtCalls ? PTRACE_SYSCALL : PTRACE_CONT, Thread, nullptr, Signal);
  return Resumed;
}

Tracee::Outcome Tracee::detach(int Signal) {
  if (Bell)
    Bell->cancel();
  ResumedAt = Clock::now();
  ptrace(PTRACE_DETACH, Thread, nullptr, Signal);
  return Detached;
}

Tracee::Outcome Tracee::repeatAfter(Seconds NewPeriod) {
  Current.reset();
  IsRepeating = true;
  // Each period that ends in its own code gives a burst, so that is its weight.
  Period = Weight = NewPeriod;
  return Bell->setTimer(Period) ? resume(Countdown) : detach();
}

/// For a stop that is not the alarm's. If that has gone off too, the thread
/// stays for one more stop, or the signal would reach the program.
Tracee::Outcome Tracee::release(int Signal) {
  giveUp();
  if (Bell && ThreadStatus::read(Thread).Pending & only(Bell->Signal))
    return resume(Nothing, Signal);
  return detach(Signal);
}

void Tracee::giveUp() {
  if (Bell && Awaits != Retraction) {
    Bell->cancel();
    Awaits = Nothing;
  }
  Weight = {};
  Current.reset();
}

Tracee::Outcome Tracee::onStop(int Status, CodeMapReader &Maps,
                               Clock::time_point NewDeadline) {
  Deadline = NewDeadline;
  std::optional<Registers> State = Registers::read(Thread);
  if (!State) {
    consumeStop(Thread);
    return Resumed;
  }
  bool WasRetracting = Awaits == Retraction;
  if (WasRetracting) {
    ptrace(PTRACE_SETSIGMASK, Thread, sizeof SavedMask, &SavedMask);
    Awaits = Nothing;
  }
  if (isSignalStop(Status)) {
    siginfo_t Received = {};
    ptrace(PTRACE_GETSIGINFO, Thread, nullptr, &Received);
    if ((Bell && Bell->sent(Received)) ||
        (WasRetracting && isFromSomeAlarm(Received)))
      return onAlarm(*State, Maps);
    return onProgramSignal(Status, *State);
  }
  if (Status == CallStop)
    return onCallStop(*State, Maps);
  if (Status == InterruptStop)
    return onInterruption(*State);
  // Job control has stopped the process. Detached, the thread stays stopped.
  return detach();
}

Tracee::Outcome Tracee::onAlarm(const Registers &State, CodeMapReader &Maps) {
  consumeStop(Thread);
  if (State.isInSystemCall()) {
    // It had the signal blocked for a while, and this call unblocked it.
    restartIfInterrupted(Thread, State);
    return detach();
  }
  Position At = State.position();
  switch (Awaits) {
  case Countdown:
    if (!IsRepeating) {
      Watched->notePeriods(std::floor(Bell->elapsed() / Period));
      Weight *= Watched->userShare();
    }
    return begin(State);
  case CatchingUp:
    if (At.Address != Rendezvous.Address || At.Stack != Rendezvous.Stack)
      return Done;
    return goOn(State, Maps);
  case LapStart:
    return startLap(State);
  case LapEnd:
    if (std::optional<Seconds> Speed = Timing->finish(
            Tools.Processor->fingerprintOf(State), Bell->elapsed()))
      Tools.Speeds.noteLap(Current->loop(), *Speed);
    return Done;
  default:
    return detach();
  }
}

Tracee::Outcome Tracee::onProgramSignal(int Signal, const Registers &State) {
  // These two follow a write that has failed or ended by itself.
  bool IsFromCall = Signal == SIGPIPE || Signal == SIGXFSZ;
  if (ThreadStatus::read(Thread).Ignored & only(Signal)) {
    restartIfInterrupted(Thread, State);
    Watched->GetsIgnoredSignals |= !IsFromCall;
    if (!IsFromCall && mayReturnShort(State)) {
      Watched->noteTransfer();
      ++Noticed.WokenByIgnoredSignal;
    }
  }
  return release(Signal);
}

/// SIGCONT brings this stop too, unasked.
Tracee::Outcome Tracee::onInterruption(const Registers &State) {
  restartIfInterrupted(Thread, State);
  if (mayReturnShort(State)) {
    Watched->noteTransfer();
    ++Noticed.Interrupted;
  }
  // Time in the kernel says nothing about the code after the call.
  if (Awaits != Interruption || Weight == Seconds() || State.isInSystemCall())
    return release();
  return begin(State);
}

Tracee::Outcome Tracee::onCallStop(const Registers &State,
                                   CodeMapReader &Maps) {
  SystemCall Call = State.finishedCall().value_or(SystemCall());
  // Detaching at the entry would interrupt the call.
  if (Awaits == CallEntry)
    return resume(Current && canFollow(Call) ? CallExit : Nothing);
  if (wasInterrupted(Call)) {
    // It is too early to ask for a restart: that takes a signal's kind of stop.
    giveUp();
    interrupt();
    return resume(Interruption);
  }
  return Current ? goOn(State, Maps) : detach();
}

/// Takes back a signal that the thread blocked before its alarm went off. It
/// is unblocked until the next stop, which comes before any of the thread's
/// code.
Tracee::Outcome Tracee::retract(int Signal) {
  ptrace(PTRACE_GETSIGMASK, Thread, sizeof SavedMask, &SavedMask);
  SignalSet Opened = SavedMask & ~only(Signal);
  ptrace(PTRACE_SETSIGMASK, Thread, sizeof Opened, &Opened);
  return resume(Retraction);
}

Tracee::Outcome Tracee::begin(const Registers &State) {
  if (int Signal = Watched->blockedAlarm();
      Signal && hasAlarmPending(Thread, Signal))
    return retract(Signal);
  Current.emplace(Tools, Map, std::exchange(Weight, {}).count());
  return advance(State);
}

Tracee::Outcome Tracee::goOn(const Registers &State, CodeMapReader &Maps) {
  if (MapsCode)
    Current->Map = Map = Maps.read(Thread);
  return advance(State);
}

Tracee::Outcome Tracee::advance(const Registers &State) {
  Burst::Progress Progress = Current->advance(Thread, State, Deadline);
  if (Progress != Burst::Finished)
    return catchUp(Progress);
  // The lap gets a stop of its own, since this pause may be used up.
  if (Bell && Current->loop() && Tools.hasTimeForLaps() &&
      Tools.Speeds.wantsLap(Current->loop()) && Bell->setTimer(ShortestPeriod))
    return resume(LapStart);
  return Done;
}

Tracee::Outcome Tracee::catchUp(Burst::Progress Obstacle) {
  MapsCode = false;
  if (Obstacle == Burst::NeedsSystemCall) {
    SystemCall Call = Tools.Processor->pendingCall();
    if (!canFollow(Call))
      return detach();
    MapsCode = Call.Number == SYS_mmap && Call.Arguments[2] & PROT_EXEC;
    if (!Bell)
      return resume(CallEntry);
    if (willBlock(Call, Bell->Signal, Tools.Memory))
      return detach();
  }
  std::optional<Position> After = Tools.Processor->positionAfter();
  if (!Bell || !After || !Bell->setBreakpoint(After->Address))
    return detach();
  Rendezvous = *After;
  return resume(CatchingUp);
}

Tracee::Outcome Tracee::startLap(const Registers &State) {
  Tools.Memory.reset(Thread, Current->Map.Clock);
  if (!Tools.Processor->load(Thread, State))
    return detach();
  Timing.emplace(*Tools.Processor, Tools.Memory, Current->landmark(),
                 std::min(Deadline, Clock::now() + LongestLapPause));
  Tools.LapInstructions += Timing->foreseen();
  return Bell->setTimer(Lap::Length) ? resume(LapEnd) : detach();
}

bool Tracee::isUnwanted() {
  if (Awaits == Interruption || Awaits == Retraction)
    return false;
  // Let go, it would take a signal that it has blocked in its next epoll_pwait,
  // and fail with EINTR.
  if (Awaits == Nothing || Watched->isInTransfer())
    if (!Bell || !(ThreadStatus::read(Thread).Pending & only(Bell->Signal)))
      return true;
  if (!RanThen)
    RanThen = Watched->ran();
  Seconds Ran = Watched->ran() - *RanThen;
  if (Ran < StraysAfter + (Awaits == Countdown ? Period : Seconds()))
    return false;
  // A timer that has gone off counts no more.
  if (Awaits == Countdown && Bell->elapsed() < Ran - StraysAfter / 2 &&
      !(ThreadStatus::read(Thread).Pending & only(Bell->Signal)))
    Watched->Swallowed |= only(Bell->Signal);
  return true;
}

bool Tracee::isSettled() const {
  if (Awaits == Interruption || Awaits == Retraction ||
      (Awaits == CallEntry && Clock::now() - ResumedAt < EntryComesWithin))
    return false;
  ThreadStatus Status = ThreadStatus::read(Thread);
  SignalSet ForItsHandler = Bell ? only(Bell->Signal) & Status.Caught : 0;
  return !(Status.Pending & (~Status.Blocked | ForItsHandler));
}

} // namespace hotweave
