#include "profile/record/trace/simulator/x86/Machine.h"
#include "profile/support/Subprocess.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Endian.h"
#include <csignal>
#include <mutex>
#include <sys/mman.h>
#include <utility>

using namespace llvm;

extern "C" {
/// Loads the simulated registers and jumps to \p Code.
void hotweaveEnter(const uint8_t *Code);
/// Where that code jumps: stores the registers and returns from hotweaveEnter.
/// It refers to no address, so a copy of it works too.
extern const uint8_t HotweaveLeave[], HotweaveLeaveEnd[];
}

// Slots 16 to 18 are Flags, HostStack and HostTarget. Adding 127 to SETO's byte
// overflows just if the byte is 1, which restores the one flag that SAHF lacks.
asm(R"(
  .pushsection .text
  .macro each_register operation
    .set offset, 8
    .irp name, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
      \operation \name
      .set offset, offset + 8
    .endr
  .endm
  .macro load_register name
    mov %fs:HotweaveState@tpoff+offset, %\name
  .endm
  .macro store_register name
    mov %\name, %fs:HotweaveState@tpoff+offset
  .endm
hotweaveEnter:
  .irp name, rbx, rbp, r12, r13, r14, r15
    push %\name
  .endr
  mov %rsp, %fs:HotweaveState@tpoff+8*17
  mov %rdi, %fs:HotweaveState@tpoff+8*18
  movzwl %fs:HotweaveState@tpoff+8*16, %eax
  add $127, %al
  sahf
  mov %fs:HotweaveState@tpoff, %rax
  each_register load_register
  jmp *%fs:HotweaveState@tpoff+8*18
HotweaveLeave:
  mov %rax, %fs:HotweaveState@tpoff
  lahf
  seto %al
  mov %ax, %fs:HotweaveState@tpoff+8*16
  each_register store_register
  mov %fs:HotweaveState@tpoff+8*17, %rsp
  .irp name, r15, r14, r13, r12, rbp, rbx
    pop %\name
  .endr
  ret
HotweaveLeaveEnd:
  .popsection
)");

namespace hotweave::x86 {

__thread uint64_t State[Faulted + 1];

static constexpr size_t PageSize = 4096;
static constexpr size_t CodeSpace = size_t(16) << 20;
/// An instruction, the moves of up to 16 registers around it, and a jump.
static constexpr size_t LongestCode = 15 + 2 * 16 * 9 + 5;

/// Data and code have pages of their own, since a store near code flushes the
/// processor's pipeline.
struct Machine::LowPages {
  alignas(PageSize) uint8_t Operand[WidestOperand];
  VectorState Vectors;
  /// A copy of HotweaveLeave, within reach of a direct jump from Code.
  alignas(PageSize) uint8_t Leave[PageSize];
  alignas(PageSize) uint8_t Code[CodeSpace];
};

static constexpr int FaultSignals[] = {SIGFPE, SIGILL, SIGSEGV, SIGBUS};
static struct sigaction OldFaultActions[std::size(FaultSignals)];
static thread_local uintptr_t CodeStart;

static void onFault(int Signal, siginfo_t *, void *Context) {
  greg_t &At = static_cast<ucontext_t *>(Context)->uc_mcontext.gregs[REG_RIP];
  if (At - CodeStart < CodeSpace) {
    State[Faulted] = 1;
    At = reinterpret_cast<greg_t>(HotweaveLeave);
    return;
  }
  // The fault is the recorder's own. It repeats under the former handler.
  size_t Index = find(FaultSignals, Signal) - FaultSignals;
  sigaction(Signal, &OldFaultActions[Index], nullptr);
}

namespace {

/// The fault handler needs a stack of its own, since the simulated stack
/// pointer belongs to another process.
class SignalStack {
public:
  SignalStack() : Bytes(4 * SIGSTKSZ) {
    stack_t Own = {Bytes.data(), 0, Bytes.size()};
    sigaltstack(&Own, &Former);
  }
  ~SignalStack() { sigaltstack(&Former, nullptr); }

private:
  std::vector<char> Bytes;
  stack_t Former = {};
};

} // namespace

void Machine::bindToThread() const {
  static thread_local SignalStack Installed;
  CodeStart = reinterpret_cast<uintptr_t>(Low.Code);
}

static void catchFaults() {
  struct sigaction Handler = {};
  Handler.sa_sigaction = onFault;
  Handler.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (auto [Signal, Old] : zip(FaultSignals, OldFaultActions))
    sigaction(Signal, &Handler, &Old);
}

Expected<std::unique_ptr<Machine>> Machine::create() {
  void *Low =
      mmap(nullptr, sizeof(LowPages), PROT_READ | PROT_WRITE | PROT_EXEC,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
  if (Low == MAP_FAILED)
    return systemFailure("tracing cannot get executable memory");
  return std::unique_ptr<Machine>(new Machine(*static_cast<LowPages *>(Low)));
}

Machine::Machine(LowPages &Low) : Vectors(Low.Vectors), Low(Low) {
  std::copy(HotweaveLeave, HotweaveLeaveEnd, Low.Leave);
  static std::once_flag Once;
  std::call_once(Once, catchFaults);
}

Machine::~Machine() { munmap(&Low, sizeof Low); }

uint8_t *Machine::operand() const { return Low.Operand; }

bool Machine::isFull() const { return Used + LongestCode > CodeSpace; }

/// Writes a MOVUPS between each of the registers and its place in \p Vectors.
static uint8_t *emitSseMoves(uint8_t *At, uint8_t Opcode, uint16_t Registers,
                             const VectorState &Vectors) {
  for (; Registers != 0; Registers &= Registers - 1) {
    unsigned Number = countr_zero(Registers);
    // A REX prefix, the opcode, and the two bytes for an absolute address.
    const uint8_t Start[] = {uint8_t(0x40 | Number / 8 << 2), 0x0f, Opcode,
                             uint8_t(Number % 8 << 3 | 4), 0x25};
    At = copy(Start, At);
    support::endian::write32le(
        At, reinterpret_cast<uintptr_t>(Vectors.Xmm[Number]));
    At += sizeof(uint32_t);
  }
  return At;
}

const uint8_t *Machine::install(ArrayRef<char> Encoded, uint16_t SseRegisters) {
  constexpr uint8_t RelativeJump = 0xe9, SseLoad = 0x10, SseStore = 0x11;
  uint8_t *Start = Low.Code + Used;
  uint8_t *Body = emitSseMoves(Start, SseLoad, SseRegisters, Vectors);
  uint8_t *Jump =
      emitSseMoves(copy(Encoded, Body), SseStore, SseRegisters, Vectors);
  uint8_t *End = Jump + 1 + sizeof(uint32_t);
  *Jump = RelativeJump;
  support::endian::write32le(Jump + 1, Low.Leave - End);
  Used = End - Low.Code;
  return Start;
}

bool Machine::run(const uint8_t *Code, VectorUse Use) {
  constexpr uint32_t ExceptionFlags = 0x3f;
  bool RoundsAsWeDo =
      (Vectors.SseControl & ~ExceptionFlags) == VectorState::DefaultSseControl;
  if (Use == VectorUse::Any || (Use == VectorUse::PlainSse && !RoundsAsWeDo)) {
    Vectors.restore();
    hotweaveEnter(Code);
    Vectors.save();
    HostVectors.restore();
  } else {
    hotweaveEnter(Code);
  }
  return !std::exchange(State[Faulted], 0);
}

} // namespace hotweave::x86
