#include "test/unit/record/Lockstep.h"
#include <asm/perf_regs.h>
#include <atomic>
#include <csignal>
#include <semaphore.h>
#include <sys/uio.h>
#include <thread>
#include <unistd.h>

namespace hotweave {

static constexpr greg_t TrapFlag = 1 << 8;

MemoryImage::Content fetchOwnPage(uint64_t Address, uint8_t *To) {
  iovec Here = {To, MemoryImage::PageSize};
  iovec There = {reinterpret_cast<void *>(Address), MemoryImage::PageSize};
  return process_vm_readv(getpid(), &Here, 1, &There, 1, 0) > 0
             ? MemoryImage::Known
             : MemoryImage::Unavailable;
}

Registers registersAt(const void *Code, const void *Stack) {
  Registers State;
  State.Values[PERF_REG_X86_IP] = reinterpret_cast<uintptr_t>(Code);
  State.Values[PERF_REG_X86_SP] = reinterpret_cast<uintptr_t>(Stack);
  return State;
}

static Registers registersOf(const mcontext_t &Context) {
  Registers State;
  uint64_t *Next = State.Values.data();
  for (int Name : {REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI,
                   REG_RBP, REG_RSP, REG_RIP, REG_EFL, REG_R8, REG_R9, REG_R10,
                   REG_R11, REG_R12, REG_R13, REG_R14, REG_R15})
    *Next++ = Context.gregs[Name];
  return State;
}

namespace {

class Follower {
public:
  explicit Follower(uint64_t ThreadPointer)
      : Processor(llvm::cantFail(Simulator::create(Memory))),
        ThreadPointer(ThreadPointer) {}

  /// Takes the thread's state before an instruction. Returns whether to go on.
  bool follow(const Registers &Real);

  LockstepResult Result;

private:
  bool catchUp(const Registers &Real);

  MemoryImage Memory;
  std::unique_ptr<Simulator> Processor;
  const uint64_t ThreadPointer;
  std::unique_ptr<Suspension> Waiting;
  uint64_t LastAddress = 0;
};

} // namespace

bool Follower::catchUp(const Registers &Real) {
  Memory.reset(fetchOwnPage);
  return Waiting->Rendezvous == Real.position() &&
         Processor->resume(*std::exchange(Waiting, nullptr), Real);
}

bool Follower::follow(const Registers &Real) {
  uint64_t At = Real.position().Address;
  // A string instruction traps after each of its elements.
  if (At == LastAddress)
    return true;
  Result.FailedAt = std::exchange(LastAddress, At);
  if (Result.FailedAt == 0) {
    Memory.reset(fetchOwnPage);
    Processor->load(Real, ThreadPointer);
  }
  if (Waiting ? !catchUp(Real) : !Processor->agreesWith(Real))
    return false;

  Result.FailedAt = At;
  Simulator::StepResult Stepped = Processor->run(AllCode, 1).Ending;
  if (Stepped == Simulator::NeedsValue) {
    ++Result.StopsForValues;
    Waiting = Processor->suspend();
    if (!catchUp(Real))
      return false;
    Stepped = Processor->run(AllCode, 1).Ending;
  }
  if (Stepped == Simulator::NeedsThread) {
    ++Result.StopsForThread;
    Waiting = Processor->suspend();
  } else if (Stepped >= Simulator::NeedsValue) {
    return false;
  }
  ++Result.Steps;
  Result.FailedAt = 0;
  return true;
}

/// The stepped thread hands each state to the test's main thread, so that the
/// simulator's own work changes nothing that the body can see.
static sem_t HasTrapped, MayGoOn;
static std::atomic<mcontext_t *> Trapped;

static void onTrap(int, siginfo_t *, void *Context) {
  Trapped = &static_cast<ucontext_t *>(Context)->uc_mcontext;
  sem_post(&HasTrapped);
  sem_wait(&MayGoOn);
}

__attribute__((noinline)) static void endOfBody() { asm volatile(""); }

LockstepResult runInLockstep(void (*Body)(), bool KnowsThreadPointer) {
  sem_init(&HasTrapped, 0, 0);
  sem_init(&MayGoOn, 0, 0);
  struct sigaction Handler = {}, Former = {};
  Handler.sa_sigaction = onTrap;
  Handler.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGTRAP, &Handler, &Former);

  std::atomic<uint64_t> ThreadPointer = 0;
  std::thread Stepped([&] {
    static char HandlerStack[1 << 18];
    stack_t Own = {HandlerStack, 0, sizeof HandlerStack}, Before = {};
    sigaltstack(&Own, &Before);
    ThreadPointer = reinterpret_cast<uintptr_t>(__builtin_thread_pointer());
    asm volatile("int3" ::: "memory");
    Body();
    endOfBody();
    sigaltstack(&Before, nullptr);
  });

  sem_wait(&HasTrapped);
  Follower Simulation(KnowsThreadPointer ? ThreadPointer.load() : 0);
  for (;; sem_wait(&HasTrapped)) {
    greg_t *Real = Trapped.load()->gregs;
    bool GoesOn = Simulation.follow(registersOf(*Trapped)) &&
                  Real[REG_RIP] != reinterpret_cast<greg_t>(&endOfBody);
    Real[REG_EFL] =
        GoesOn ? Real[REG_EFL] | TrapFlag : Real[REG_EFL] & ~TrapFlag;
    sem_post(&MayGoOn);
    if (!GoesOn)
      break;
  }
  Stepped.join();
  sigaction(SIGTRAP, &Former, nullptr);
  return Simulation.Result;
}

} // namespace hotweave
