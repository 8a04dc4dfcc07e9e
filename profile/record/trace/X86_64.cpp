// Tracing on x86-64.
//
// The simulator interprets only what moves the instruction pointer or reaches
// memory without naming it: branches, the stack and string moves. The processor
// does the rest. Such an instruction is encoded again with its memory operand
// pointing at a buffer, and run between a load and a store of the simulated
// registers, so that every arithmetic and vector extension is exact for free.
//
// The traced code never gains the recorder's rights: it runs an instruction at
// a time, and only if LLVM describes all that the instruction touches.

#include "profile/binary/Targets.h"
#include "profile/record/trace/Processor.h"
#include "profile/support/Failure.h"
#include "profile/support/Subprocess.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCFixup.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Endian.h"
#include <cpuid.h>
#include <csignal>
#include <elf.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

using namespace llvm;

extern "C" {
/// The sixteen registers in encoding order, then Slot's other values.
__attribute__((visibility("hidden"))) uint64_t HotweaveState[24];
/// Loads the state and jumps to \p Code, which ends by jumping to the other.
void hotweaveEnter(const uint8_t *Code);
void hotweaveLeave();
}

// The flags travel as LAHF's byte above SETO's, which is quicker than POPF.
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
    mov HotweaveState+offset(%rip), %\name
  .endm
  .macro store_register name
    mov %\name, HotweaveState+offset(%rip)
  .endm
hotweaveEnter:
  .irp name, rbx, rbp, r12, r13, r14, r15
    push %\name
  .endr
  mov %rsp, HotweaveState+8*17(%rip)
  mov %rdi, HotweaveState+8*18(%rip)
  movzwl HotweaveState+8*16(%rip), %eax
  add $127, %al
  sahf
  mov HotweaveState(%rip), %rax
  each_register load_register
  jmp *HotweaveState+8*18(%rip)
hotweaveLeave:
  mov %rax, HotweaveState(%rip)
  lahf
  seto %al
  mov %ax, HotweaveState+8*16(%rip)
  each_register store_register
  mov HotweaveState+8*17(%rip), %rsp
  .irp name, r15, r14, r13, r12, rbp, rbx
    pop %\name
  .endr
  ret
  .popsection
)");

namespace hotweave {
namespace {

enum Slot : uint8_t {
  Rax,
  Rcx,
  Rdx,
  Rbx,
  Rsp,
  Rbp,
  Rsi,
  Rdi,
  Flags = 16,
  HostStack,
  HostTarget,
  NextAddress,
  FsBase,
  GsBase,
  Zero,
  Faulted,
};
auto &State = HotweaveState;

constexpr uint64_t SystemCallSize = 2;
constexpr uint64_t DirectionFlag = 1 << 10, OverflowFlag = 1 << 11;
constexpr size_t WidestOperand = 64;
constexpr size_t CodeSpace = size_t(16) << 20, LongestCode = 24;
/// A longer string move would exceed any pause.
constexpr uint64_t LongestString = 256 << 10;

/// XSAVE's layout, as far as x87, SSE, AVX and AVX-512 reach.
struct alignas(64) VectorState {
  static constexpr uint64_t Components = 0xe7;
  uint8_t X87Control[24] = {};
  uint32_t SseControl = 0x1f80;
  uint8_t Rest[2660] = {};

  __attribute__((target("xsave"))) void save() {
    __builtin_ia32_xsave64(this, Components);
  }
  __attribute__((target("xsave"))) void restore() {
    __builtin_ia32_xrstor64(this, Components);
  }
};

/// The start of a mapping below 2 GiB, where a bare displacement reaches. The
/// encoded instructions follow it.
struct LowPages {
  alignas(MemoryImage::PageSize) uint8_t Operand[WidestOperand];
  alignas(MemoryImage::PageSize) void (*Leave)();
};

enum class Action : uint8_t {
  Refuse,
  Skip,
  Native,
  LoadAddress,
  Jump,
  JumpIf,
  JumpIfCountIsZero,
  Call,
  Return,
  Push,
  Pop,
  Leave,
  MoveString,
  StoreString,
  SaveVectors,
  RestoreVectors,
  SystemCall,
};

using Window = std::pair<uint64_t, uint64_t>;

struct Instruction {
  Window Bytes;
  /// What came next last time, straight on and after a jump.
  Instruction *Followers[2] = {};
  const uint8_t *Code = nullptr;
  /// The operand is Segment + Base + Index * Scale + Displacement, or if
  /// IsIndirect what lies there. Registers and constants are special cases.
  int32_t Displacement = 0;
  Slot Segment = Zero, Base = Zero, Index = Zero;
  uint8_t Scale = 1;
  bool IsIndirect = false, IsNarrow = false;
  Action Does = Action::Refuse;
  uint8_t Size = 0;
  /// A condition, a destination register or a string's element size.
  uint8_t Detail = 0;
  bool Repeats = false, UsesVectors = false;

  uint64_t operand() const {
    uint64_t Offset = State[Base] + State[Index] * Scale + Displacement;
    return State[Segment] + (IsNarrow ? uint32_t(Offset) : Offset);
  }
};

struct RegisterUse {
  enum { Forbidden, General, Vector, Addressing, Status } Kind = Forbidden;
  Slot Place = Zero;
  bool IsNarrow = false;
};

class Translator {
public:
  Translator(std::unique_ptr<TargetTools> Tools, LowPages &Low);

  bool isFull() const { return Used + LongestCode > CodeSpace; }
  void reset() { Used = 0; }
  Instruction translate(ArrayRef<uint8_t> Bytes);

private:
  bool takeAddress(const MCInst &Decoded, unsigned First, Instruction &Result);
  bool takeSource(const MCInst &Decoded, Instruction &Result);
  bool isContained(const MCInst &Decoded, Instruction &Result);
  bool encode(MCInst Decoded, Instruction &Result);

  std::unique_ptr<TargetTools> Tools;
  std::unique_ptr<MCCodeEmitter> Encoder;
  std::vector<RegisterUse> Uses;
  LowPages &Low;
  size_t Used = 0;
};

class X86Simulator final : public Simulator {
public:
  X86Simulator(std::unique_ptr<TargetTools> Tools, LowPages &Low,
               MemoryImage &Memory);
  ~X86Simulator() override;

  bool load(pid_t Thread, const Registers &Real) override;
  Outcome step(const uint8_t *Code) override;
  uint64_t address() const override { return Address; }
  long pendingCall() const override { return State[Rax]; }
  bool agreesWith(const Registers &Real) const override;

private:
  Instruction &find(const uint8_t *Code);
  Outcome perform(const Instruction &Next);
  bool runNatively(const Instruction &Next);
  bool runString(const Instruction &Next);
  bool fetch(const Instruction &Next, uint64_t &Value);
  bool push(uint64_t Value);
  bool pop(uint64_t &Value);

  VectorState Vectors, HostVectors;
  std::optional<VectorState> SavedVectors;
  LowPages &Low;
  MemoryImage &Memory;
  Translator Instructions;
  /// By their bytes, so that they hold for any process and load address.
  DenseMap<Window, Instruction *> Known;
  std::deque<Instruction> Storage;
  Instruction *Unlinked = nullptr, **Hint = &Unlinked;
  uint64_t Address = 0;
  std::vector<char> SignalStack;
  stack_t OldSignalStack = {};
};

} // namespace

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

/// RCX holds the return address until a restart or a handler moves the thread.
std::optional<SystemCall> Registers::finishedCall() const {
  if (!isInSystemCall() || Values.rcx != Values.rip)
    return std::nullopt;
  return SystemCall{
      static_cast<long>(Values.orig_rax),
      {Values.rdi, Values.rsi, Values.rdx, Values.r10, Values.r8, Values.r9},
      static_cast<int64_t>(Values.rax)};
}

void Registers::setResult(int64_t Result) { Values.rax = Result; }

void Registers::reissueAs(const SystemCall &Call) {
  Values.rip -= SystemCallSize;
  Values.rax = Call.Number;
  std::tie(Values.rdi, Values.rsi, Values.rdx, Values.r10, Values.r8,
           Values.r9) = std::tuple_cat(Call.Arguments);
}

static bool startsWithAny(StringRef Name, ArrayRef<StringLiteral> Prefixes) {
  return any_of(Prefixes,
                [&](StringRef Prefix) { return Name.starts_with(Prefix); });
}

Translator::Translator(std::unique_ptr<TargetTools> NewTools, LowPages &Low)
    : Tools(std::move(NewTools)),
      Encoder(Tools->Description->createMCCodeEmitter(*Tools->Instructions,
                                                      *Tools->Context)),
      Uses(Tools->Registers->getNumRegs()), Low(Low) {
  const MCRegisterInfo &Info = *Tools->Registers;
  for (unsigned Number = 1; Number < Uses.size(); ++Number) {
    StringRef Name = Info.getName(Number);
    if (startsWithAny(Name, {"XMM", "YMM", "ZMM", "MM", "K", "ST", "FP", "MX"}))
      Uses[Number] = {RegisterUse::Vector};
    else if (Name == "EFLAGS")
      Uses[Number] = {RegisterUse::Status};
    else if (Name == "RIP")
      Uses[Number] = {RegisterUse::Addressing, NextAddress};
    else if (Name == "FS" || Name == "GS")
      Uses[Number] = {RegisterUse::Addressing, Name == "FS" ? FsBase : GsBase};
    else if (is_contained({"CS", "DS", "ES", "SS", "RIZ", "EIZ"}, Name))
      Uses[Number] = {RegisterUse::Addressing};
  }
  Uses[0] = {RegisterUse::Addressing};
  for (const MCRegisterClass &Class : Info.regclasses())
    if (StringRef(Info.getRegClassName(&Class)) == "GR64")
      for (MCPhysReg Whole : Class)
        if (unsigned Place = Info.getEncodingValue(Whole);
            Place < Flags && Uses[Whole].Kind == RegisterUse::Forbidden)
          for (MCPhysReg Part : Info.subregs_inclusive(Whole))
            Uses[Part] = {RegisterUse::General, Slot(Place), Part != Whole};
}

enum { BaseAt, ScaleAt, IndexAt, DisplacementAt, SegmentAt, AddressOperands };

bool Translator::takeAddress(const MCInst &Decoded, unsigned First,
                             Instruction &Result) {
  for (auto [At, Place] : {std::pair(BaseAt, &Result.Base),
                           {IndexAt, &Result.Index},
                           {SegmentAt, &Result.Segment}}) {
    RegisterUse Use = Uses[Decoded.getOperand(First + At).getReg()];
    if (Use.Kind != RegisterUse::General && Use.Kind != RegisterUse::Addressing)
      return false;
    *Place = Use.Place;
    Result.IsNarrow |= Use.IsNarrow;
  }
  Result.Scale = Decoded.getOperand(First + ScaleAt).getImm();
  Result.Displacement = Decoded.getOperand(First + DisplacementAt).getImm();
  Result.IsIndirect = true;
  return true;
}

/// The only operand of a jump, call or push.
bool Translator::takeSource(const MCInst &Decoded, Instruction &Result) {
  if (Decoded.getNumOperands() == AddressOperands)
    return takeAddress(Decoded, 0, Result);
  const MCOperand &Source = Decoded.getOperand(0);
  if (Source.isReg()) {
    Result.Base = Uses[Source.getReg()].Place;
    return Uses[Source.getReg()].Kind == RegisterUse::General;
  }
  Result.Base = Result.Does == Action::Push ? Zero : NextAddress;
  Result.Displacement = Source.getImm();
  return true;
}

/// Whether it touches only simulated registers and its one memory operand.
bool Translator::isContained(const MCInst &Decoded, Instruction &Result) {
  const MCInstrDesc &Traits = Tools->Instructions->get(Decoded.getOpcode());
  StringRef Name = Tools->Instructions->getName(Decoded.getOpcode());
  auto IsSimulated = [&](MCRegister Register) {
    RegisterUse Use = Uses[Register];
    Result.UsesVectors |= Use.Kind == RegisterUse::Vector;
    return !Register || (Use.Kind != RegisterUse::Forbidden &&
                         Use.Kind != RegisterUse::Addressing);
  };
  auto IsImplicitlySimulated = [&](MCPhysReg Register) {
    return IsSimulated(Register) && Uses[Register].Place != Rsp;
  };
  if (!all_of(Decoded,
              [&](const MCOperand &Operand) {
                return !Operand.isReg() || IsSimulated(Operand.getReg());
              }) ||
      !all_of(Traits.implicit_uses(), IsImplicitlySimulated) ||
      !all_of(Traits.implicit_defs(), IsImplicitlySimulated) ||
      Traits.isBranch() || Traits.isCall() || Traits.isReturn())
    return false;
  // These reach past their operand, or have another that LLVM does not list.
  if (Name.contains("MASKMOVDQU") ||
      startsWithAny(Name, {"MMX_MASKMOV", "FSAVE", "FRSTOR", "FXSAVE",
                           "FXRSTOR", "MOVDIR", "ENQCMD"}))
    return false;
  if (Name.starts_with("BT") && Name.ends_with("mr"))
    return false;
  if (Name.starts_with("VZERO") || Name == "MMX_EMMS")
    return true;
  if ((Traits.mayLoad() || Traits.mayStore()) && !Result.IsIndirect)
    return startsWithAny(Name, {"RDTSC", "XGETBV"});
  return !Traits.hasUnmodeledSideEffects() || Result.UsesVectors ||
         startsWithAny(Name, {"DIV", "IDIV", "XCHG", "XADD", "CMPXCHG", "RDTSC",
                              "CPUID", "XGETBV", "BSWAP"});
}

bool Translator::encode(MCInst Decoded, Instruction &Result) {
  const MCInstrDesc &Traits = Tools->Instructions->get(Decoded.getOpcode());
  auto IsMemory = [](const MCOperandInfo &Operand) {
    return Operand.OperandType == MCOI::OPERAND_MEMORY;
  };
  if (size_t Parts = count_if(Traits.operands(), IsMemory)) {
    unsigned First =
        find_if(Traits.operands(), IsMemory) - Traits.operands().begin();
    if (Parts != AddressOperands || !takeAddress(Decoded, First, Result))
      return false;
    for (unsigned At : {BaseAt, IndexAt, SegmentAt})
      Decoded.getOperand(First + At).setReg({});
    Decoded.getOperand(First + ScaleAt).setImm(1);
    Decoded.getOperand(First + DisplacementAt)
        .setImm(reinterpret_cast<intptr_t>(Low.Operand));
  }
  if (!isContained(Decoded, Result))
    return false;

  SmallVector<char, LongestCode> Bytes;
  SmallVector<MCFixup> Fixups;
  Decoded.setFlags(0);
  Encoder->encodeInstruction(Decoded, Bytes, Fixups, *Tools->Subtarget);
  constexpr StringLiteral JumpThroughAddress = "\xff\x24\x25";
  append_range(Bytes, JumpThroughAddress);
  Bytes.resize(Bytes.size() + sizeof(uint32_t));
  support::endian::write32le(Bytes.end() - sizeof(uint32_t),
                             reinterpret_cast<uintptr_t>(&Low.Leave));
  auto *Code = reinterpret_cast<uint8_t *>(&Low + 1) + Used;
  copy(Bytes, Code);
  Used += Bytes.size();
  Result.Code = Code;
  return true;
}

static Action actionFor(StringRef Name) {
  static constexpr std::pair<StringLiteral, Action> ByPrefix[] = {
      {"JCC_1", Action::JumpIf},
      {"JCC_4", Action::JumpIf},
      {"JRCXZ", Action::JumpIfCountIsZero},
      {"JMP_1", Action::Jump},
      {"JMP_4", Action::Jump},
      {"JMP64", Action::Jump},
      {"CALL64", Action::Call},
      {"RET64", Action::Return},
      {"PUSH64", Action::Push},
      {"POP64rmm", Action::Refuse},
      {"POP64r", Action::Pop},
      {"LEAVE64", Action::Leave},
      {"LEA64r", Action::LoadAddress},
      {"LEA64_32r", Action::LoadAddress},
      {"LEA", Action::Refuse},
      {"SYSCALL", Action::SystemCall},
      {"XSAVE", Action::SaveVectors},
      {"XRSTOR", Action::RestoreVectors},
      // A snapshot has no other thread to wait for.
      {"PAUSE", Action::Refuse}};
  for (auto [Prefix, Does] : ByPrefix)
    if (Name.starts_with(Prefix))
      return Does;
  if (is_contained({"MOVSB", "MOVSW", "MOVSL", "MOVSQ"}, Name))
    return Action::MoveString;
  if (Name.starts_with("STOS"))
    return Action::StoreString;
  if (startsWithAny(Name, {"NOOP", "ENDBR", "PREFETCH", "LOCK_PREFIX", "RDSSP",
                           "LFENCE", "MFENCE", "SFENCE", "CLD", "WAIT"}))
    return Action::Skip;
  return Name.ends_with("_PREFIX") ? Action::Refuse : Action::Native;
}

Instruction Translator::translate(ArrayRef<uint8_t> Bytes) {
  MCInst Decoded;
  uint64_t Size = 0;
  if (Tools->Decoder->getInstruction(Decoded, Size, Bytes, 0, nulls()) !=
      MCDisassembler::Success)
    return {};
  StringRef Name = Tools->Instructions->getName(Decoded.getOpcode());
  Instruction Result;
  Result.Size = Size;
  Result.Does = actionFor(Name);
  auto TakeDestination = [&] {
    RegisterUse Use = Uses[Decoded.getOperand(0).getReg()];
    Result.Detail = Use.Place;
    Result.IsNarrow = Use.IsNarrow;
    return Use.Kind == RegisterUse::General;
  };

  bool IsUnderstood = true;
  switch (Result.Does) {
  case Action::Native:
    IsUnderstood = encode(Decoded, Result);
    break;
  case Action::JumpIf:
    Result.Detail = Decoded.getOperand(1).getImm();
    [[fallthrough]];
  case Action::JumpIfCountIsZero:
  case Action::Jump:
  case Action::Call:
  case Action::Push:
    IsUnderstood = takeSource(Decoded, Result);
    break;
  case Action::Pop:
    IsUnderstood = TakeDestination();
    break;
  case Action::LoadAddress:
    IsUnderstood = TakeDestination() && takeAddress(Decoded, 1, Result);
    Result.Segment = Zero;
    break;
  case Action::MoveString:
  case Action::StoreString:
    Result.Detail = 1 << StringRef("BWLQ").find(Name.back());
    Result.Repeats = is_contained(Bytes.take_front(Size), 0xf3);
    break;
  default:
    break;
  }
  return IsUnderstood ? Result : Instruction();
}

static constexpr int FaultSignals[] = {SIGFPE, SIGILL, SIGSEGV, SIGBUS};
static struct sigaction OldFaultActions[std::size(FaultSignals)];
static uintptr_t CodeStart;

/// Ends a simulated instruction that faults. A fault of the recorder's own
/// happens again, under its former handler.
static void onFault(int Signal, siginfo_t *, void *Context) {
  greg_t &At = static_cast<ucontext_t *>(Context)->uc_mcontext.gregs[REG_RIP];
  if (At - CodeStart >= CodeSpace) {
    sigaction(Signal,
              &OldFaultActions[llvm::find(FaultSignals, Signal) - FaultSignals],
              nullptr);
    return;
  }
  State[Faulted] = 1;
  At = reinterpret_cast<greg_t>(&hotweaveLeave);
}

X86Simulator::X86Simulator(std::unique_ptr<TargetTools> Tools, LowPages &Low,
                           MemoryImage &Memory)
    : Low(Low), Memory(Memory), Instructions(std::move(Tools), Low),
      SignalStack(4 * SIGSTKSZ) {
  Low.Leave = hotweaveLeave;
  CodeStart = reinterpret_cast<uintptr_t>(&Low + 1);
  stack_t Stack = {SignalStack.data(), 0, SignalStack.size()};
  sigaltstack(&Stack, &OldSignalStack);
  struct sigaction Handler = {};
  Handler.sa_sigaction = onFault;
  Handler.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (auto [Signal, Old] : zip(FaultSignals, OldFaultActions))
    sigaction(Signal, &Handler, &Old);
}

X86Simulator::~X86Simulator() {
  for (auto [Signal, Old] : zip(FaultSignals, OldFaultActions))
    sigaction(Signal, &Old, nullptr);
  sigaltstack(&OldSignalStack, nullptr);
  munmap(&Low, sizeof Low + CodeSpace);
}

Expected<std::unique_ptr<Simulator>> Simulator::create(MemoryImage &Memory) {
  unsigned Unused = 0, Features = 0;
  __get_cpuid(1, &Unused, &Unused, &Features, &Unused);
  std::unique_ptr<TargetTools> Tools = TargetTools::create(Triple("x86_64"));
  if (!Tools || !(Features & bit_OSXSAVE))
    return failure("tracing needs XSAVE, and LLVM's X86 target");
  void *Low = mmap(nullptr, sizeof(LowPages) + CodeSpace,
                   PROT_READ | PROT_WRITE | PROT_EXEC,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
  if (Low == MAP_FAILED)
    return systemFailure("tracing cannot get executable memory");
  return std::make_unique<X86Simulator>(std::move(Tools),
                                        *static_cast<LowPages *>(Low), Memory);
}

static std::array<uint64_t, Flags> generalRegisters(const Registers &Real) {
  const user_regs_struct &R = Real.Values;
  return {R.rax, R.rcx, R.rdx, R.rbx, R.rsp, R.rbp, R.rsi, R.rdi,
          R.r8,  R.r9,  R.r10, R.r11, R.r12, R.r13, R.r14, R.r15};
}

bool X86Simulator::load(pid_t Thread, const Registers &Real) {
  copy(generalRegisters(Real), State);
  uint64_t RealFlags = Real.Values.eflags;
  State[Flags] = (RealFlags & 0xff) << 8 | ((RealFlags & OverflowFlag) != 0);
  State[FsBase] = Real.Values.fs_base;
  State[GsBase] = Real.Values.gs_base;
  Address = Real.Values.rip;
  SavedVectors.reset();
  iovec Space = {&Vectors, sizeof Vectors};
  return !(RealFlags & DirectionFlag) &&
         ptrace(PTRACE_GETREGSET, Thread, NT_X86_XSTATE, &Space) == 0;
}

bool X86Simulator::agreesWith(const Registers &Real) const {
  return Address == Real.Values.rip &&
         ArrayRef(State, Flags) == ArrayRef<uint64_t>(generalRegisters(Real));
}

Instruction &X86Simulator::find(const uint8_t *Code) {
  // The last byte is part of no instruction; without it no key is DenseMap's.
  Window Bytes(support::endian::read64le(Code),
               support::endian::read64le(Code + 8) << 8);
  if (*Hint && (*Hint)->Bytes == Bytes)
    return **Hint;
  if (Instructions.isFull()) {
    Instructions.reset();
    Known.clear();
    Storage.clear();
    Hint = &Unlinked;
  }
  Instruction *&Found = Known[Bytes];
  if (!Found) {
    Found =
        &Storage.emplace_back(Instructions.translate({Code, WindowSize - 1}));
    Found->Bytes = Bytes;
  }
  *Hint = Found;
  return *Found;
}

Simulator::Outcome X86Simulator::step(const uint8_t *Code) {
  Instruction &Next = find(Code);
  State[NextAddress] = Address + Next.Size;
  Outcome Result = perform(Next);
  if (Result != AtSystemCall && Result != Stuck)
    Address = State[NextAddress];
  Hint = &Next.Followers[Result != Straight];
  return Result;
}

/// Odd condition codes are the opposites of even ones.
static bool holds(unsigned Condition) {
  uint64_t Bits = State[Flags];
  unsigned Overflow = Bits & 1, Carry = Bits >> 8 & 1, Parity = Bits >> 10 & 1,
           IsZero = Bits >> 14 & 1, Sign = Bits >> 15 & 1;
  unsigned Less = Sign ^ Overflow;
  unsigned Even = Overflow | Carry << 1 | IsZero << 2 | (Carry | IsZero) << 3 |
                  Sign << 4 | Parity << 5 | Less << 6 | (Less | IsZero) << 7;
  return (Even >> Condition / 2 ^ Condition) & 1;
}

Simulator::Outcome X86Simulator::perform(const Instruction &Next) {
  auto Unless = [](bool Succeeded, Outcome Result = Straight) {
    return Succeeded ? Result : Stuck;
  };
  uint64_t Value = 0;
  switch (Next.Does) {
  case Action::Native:
    return Unless(runNatively(Next));
  case Action::LoadAddress:
    State[Next.Detail] = Next.operand();
    return Straight;
  case Action::JumpIf:
  case Action::JumpIfCountIsZero:
    if (Next.Does == Action::JumpIf ? !holds(Next.Detail) : State[Rcx] != 0)
      return Straight;
    [[fallthrough]];
  case Action::Jump:
  case Action::Call:
    if (!fetch(Next, Value) ||
        (Next.Does == Action::Call && !push(State[NextAddress])))
      return Stuck;
    State[NextAddress] = Value;
    return Jumped;
  case Action::Return:
    return Unless(pop(State[NextAddress]), Returned);
  case Action::Push:
    return Unless(fetch(Next, Value) && push(Value));
  case Action::Pop:
    return Unless(pop(State[Next.Detail]));
  case Action::Leave:
    State[Rsp] = State[Rbp];
    return Unless(pop(State[Rbp]));
  case Action::MoveString:
  case Action::StoreString:
    return Unless(runString(Next));
  // Only the dynamic loader uses these, in pairs around its symbol lookup.
  case Action::SaveVectors:
    SavedVectors = Vectors;
    return Straight;
  case Action::RestoreVectors:
    Vectors = SavedVectors.value_or(Vectors);
    return Unless(SavedVectors.has_value());
  case Action::Skip:
    return Straight;
  case Action::SystemCall:
    return AtSystemCall;
  case Action::Refuse:
    break;
  }
  return Stuck;
}

/// LLVM does not say how wide an operand is, so the widest goes there and back.
bool X86Simulator::runNatively(const Instruction &Next) {
  uint64_t Place = Next.operand();
  if (Next.IsIndirect && !Memory.read(Place, Low.Operand, WidestOperand))
    return false;
  if (Next.UsesVectors) {
    Vectors.restore();
    hotweaveEnter(Next.Code);
    Vectors.save();
    HostVectors.restore();
  } else {
    hotweaveEnter(Next.Code);
  }
  if (Next.IsIndirect)
    Memory.write(Place, Low.Operand, WidestOperand);
  return !std::exchange(State[Faulted], 0);
}

bool X86Simulator::runString(const Instruction &Next) {
  uint64_t Count = Next.Repeats ? std::exchange(State[Rcx], 0) : 1;
  size_t Width = Next.Detail;
  if (Count > LongestString / Width)
    return false;
  bool Moves = Next.Does == Action::MoveString;
  char Chunk[256];
  for (size_t At = 0; At < std::size(Chunk); At += Width)
    std::memcpy(Chunk + At, &State[Rax], Width);
  // A move onto its own source repeats what it has just written.
  size_t Stride =
      Moves && State[Rdi] - State[Rsi] < sizeof Chunk ? Width : sizeof Chunk;
  for (uint64_t Left = Count * Width; Left != 0;) {
    size_t Part = std::min(Left, Stride);
    if ((Moves && Memory.read(State[Rsi], Chunk, Part) != Part) ||
        Memory.write(State[Rdi], Chunk, Part) != Part)
      return false;
    State[Rsi] += Moves ? Part : 0;
    State[Rdi] += Part;
    Left -= Part;
  }
  return true;
}

bool X86Simulator::fetch(const Instruction &Next, uint64_t &Value) {
  Value = Next.operand();
  return !Next.IsIndirect ||
         Memory.read(Value, &Value, sizeof Value) == sizeof Value;
}

bool X86Simulator::push(uint64_t Value) {
  State[Rsp] -= sizeof Value;
  return Memory.write(State[Rsp], &Value, sizeof Value) == sizeof Value;
}

bool X86Simulator::pop(uint64_t &Value) {
  State[Rsp] += sizeof Value;
  return Memory.read(State[Rsp] - sizeof Value, &Value, sizeof Value) ==
         sizeof Value;
}

} // namespace hotweave
