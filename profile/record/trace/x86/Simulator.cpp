// The simulator for x86-64.
//
// It interprets only what moves the instruction pointer or reaches memory
// without naming it: branches, the stack and string moves. Any other
// instruction is executed out of line, as a debugger does when it steps over a
// breakpoint: the Translator encodes it again, and the Machine runs that copy.
// So every arithmetic and vector extension is exact, with no code here for any
// of them.

#include "profile/record/trace/Processor.h"
#include "profile/record/trace/x86/Translator.h"
#include "profile/support/Failure.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/Support/Endian.h"
#include "llvm/TargetParser/Triple.h"
#include <cpuid.h>
#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

using namespace llvm;

namespace hotweave {
namespace {

using namespace x86;

constexpr uint64_t DirectionFlag = 1 << 10, OverflowFlag = 1 << 11;
/// A longer string move would exceed any pause.
constexpr uint64_t LongestString = 256 << 10;

class X86Simulator final : public Simulator {
public:
  X86Simulator(std::unique_ptr<TargetTools> Tools,
               std::unique_ptr<Machine> NewHost, MemoryImage &Memory)
      : Host(std::move(NewHost)), Operand(Host->operand()), Memory(Memory),
        Instructions(std::move(Tools), *Host) {}

  bool load(pid_t Thread, const Registers &Real) override;
  Outcome step(const uint8_t *Code) override;
  uint64_t address() const override { return Address; }
  SystemCall pendingCall() const override;
  std::optional<Position> positionAfter() const override;
  uint64_t fingerprint() const override;
  uint64_t fingerprintOf(const Registers &Real) const override;

private:
  Instruction &find(const uint8_t *Code);
  Outcome perform(const Instruction &Next);
  bool runNatively(const Instruction &Next);
  bool runString(const Instruction &Next);
  bool fetch(const Instruction &Next, uint64_t &Value);
  bool push(uint64_t Value);
  bool pop(uint64_t &Value);

  std::optional<VectorState> SavedVectors;
  std::unique_ptr<Machine> Host;
  uint8_t *const Operand;
  MemoryImage &Memory;
  Translator Instructions;
  /// By their bytes, so that they hold for any process and load address.
  DenseMap<Window, Instruction *> Known;
  std::deque<Instruction> Storage;
  /// Hint points at the last instruction's cache of what follows it.
  Instruction *Unlinked = nullptr, **Hint = &Unlinked;
  /// The last instruction that step() did not get past.
  const Instruction *Obstacle = nullptr;
  uint64_t Address = 0;
};

} // namespace

Expected<std::unique_ptr<Simulator>> Simulator::create(MemoryImage &Memory) {
  unsigned Unused = 0, Features = 0;
  __get_cpuid(1, &Unused, &Unused, &Features, &Unused);
  std::unique_ptr<TargetTools> Tools = TargetTools::create(Triple("x86_64"));
  if (!Tools || !(Features & bit_OSXSAVE))
    return failure("tracing needs XSAVE, and LLVM's X86 target");
  Expected<std::unique_ptr<Machine>> Host = Machine::create();
  if (!Host)
    return Host.takeError();
  return std::make_unique<X86Simulator>(std::move(Tools), std::move(*Host),
                                        Memory);
}

static std::array<uint64_t, GeneralRegisters>
generalRegisters(const Registers &Real) {
  const user_regs_struct &R = Real.Values;
  return {R.rax, R.rcx, R.rdx, R.rbx, R.rsp, R.rbp, R.rsi, R.rdi,
          R.r8,  R.r9,  R.r10, R.r11, R.r12, R.r13, R.r14, R.r15};
}

bool X86Simulator::load(pid_t Thread, const Registers &Real) {
  Machine::prepareThread();
  copy(generalRegisters(Real), State);
  uint64_t RealFlags = Real.Values.eflags;
  State[Flags] = (RealFlags & 0xff) << 8 | ((RealFlags & OverflowFlag) != 0);
  State[FsBase] = Real.Values.fs_base;
  State[GsBase] = Real.Values.gs_base;
  Address = Real.Values.rip;
  SavedVectors.reset();
  iovec Space = {&Host->Vectors, sizeof Host->Vectors};
  return !(RealFlags & DirectionFlag) &&
         ptrace(PTRACE_GETREGSET, Thread, NT_X86_XSTATE, &Space) == 0;
}

SystemCall X86Simulator::pendingCall() const {
  return {static_cast<long>(State[Rax]),
          {State[Rdi], State[Rsi], State[Rdx], State[10], State[8], State[9]}};
}

static uint64_t hashOf(uint64_t Address, ArrayRef<uint64_t> General) {
  return hash_combine(Address, hash_combine_range(General));
}

uint64_t X86Simulator::fingerprint() const {
  return hashOf(Address, ArrayRef(State, GeneralRegisters));
}

uint64_t X86Simulator::fingerprintOf(const Registers &Real) const {
  return hashOf(Real.Values.rip, generalRegisters(Real));
}

Instruction &X86Simulator::find(const uint8_t *Code) {
  // No instruction reaches the 16th byte. Shifting it out also keeps the key
  // clear of the two values that DenseMap reserves.
  Window Bytes(support::endian::read64le(Code),
               support::endian::read64le(Code + 8) << 8);
  if (*Hint && (*Hint)->Bytes == Bytes)
    return **Hint;
  if (Host->isFull()) {
    Host->clear();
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
  if (Result == AtSystemCall || Result == Stuck)
    Obstacle = &Next;
  else
    Address = State[NextAddress];
  Hint = &Next.Followers[Result != Straight];
  return Result;
}

std::optional<Position> X86Simulator::positionAfter() const {
  if (!is_contained({Action::SystemCall, Action::Refuse, Action::MoveString,
                     Action::StoreString},
                    Obstacle->Does))
    return std::nullopt;
  return Position{Address + Obstacle->Size, State[Rsp]};
}

/// Conditions come in pairs, of which the odd one is the opposite of the even.
/// All eight are worked out, since a switch would be mispredicted.
static bool holds(unsigned Condition) {
  auto Flag = [](unsigned Bit) -> unsigned {
    return (State[Flags] >> Bit) & 1;
  };
  unsigned Overflow = Flag(0), Carry = Flag(8), Parity = Flag(10);
  unsigned IsZero = Flag(14), Sign = Flag(15);
  unsigned Less = Sign ^ Overflow;
  const unsigned Even[] = {Overflow, Carry,  IsZero, Carry | IsZero,
                           Sign,     Parity, Less,   Less | IsZero};
  return Even[Condition / 2] != Condition % 2;
}

Simulator::Outcome X86Simulator::perform(const Instruction &Next) {
  auto StuckUnless = [](bool Succeeded, Outcome Result = Straight) {
    return Succeeded ? Result : Stuck;
  };
  uint64_t Value = 0;
  switch (Next.Does) {
  case Action::Native:
    return StuckUnless(runNatively(Next));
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
    return StuckUnless(pop(State[NextAddress]), Returned);
  case Action::Push:
    return StuckUnless(fetch(Next, Value) && push(Value));
  case Action::Pop:
    return StuckUnless(pop(State[Next.Detail]));
  case Action::Leave:
    State[Rsp] = State[Rbp];
    return StuckUnless(pop(State[Rbp]));
  case Action::MoveString:
  case Action::StoreString:
    return StuckUnless(runString(Next));
  // Only the dynamic loader uses these, in pairs around its symbol lookup.
  case Action::SaveVectors:
    SavedVectors = Host->Vectors;
    return Straight;
  case Action::RestoreVectors:
    Host->Vectors = SavedVectors.value_or(Host->Vectors);
    return StuckUnless(SavedVectors.has_value());
  case Action::Skip:
    return Straight;
  case Action::Pause:
    return Paused;
  case Action::SystemCall:
    return AtSystemCall;
  case Action::Refuse:
  case Action::Trap:
    break;
  }
  return Stuck;
}

/// LLVM does not say how wide an operand is, so this copies the widest possible
/// one to the Machine's buffer, and back afterwards.
bool X86Simulator::runNatively(const Instruction &Next) {
  if (!Next.IsIndirect)
    return Host->run(Next.Code, Next.UsesVectors);
  uint64_t Place = Next.operand();
  if (!Memory.read(Place, Operand, Machine::WidestOperand) ||
      !Host->run(Next.Code, Next.UsesVectors))
    return false;
  Memory.write(Place, Operand, Machine::WidestOperand);
  return true;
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
