// The simulator for x86-64.
//
// It interprets only plain moves, and what changes the instruction pointer or
// reaches memory without naming it: branches, the stack and string moves. Any
// other instruction is executed out of line, as a debugger does when it steps
// over a breakpoint: the Translator encodes it again, and the Machine runs that
// copy. So every arithmetic and vector extension is exact, with no code here
// for any of them. An instruction with an unknown input is not run at all, and
// its outputs become unknown.

#include "profile/record/trace/simulator/x86/Registers.h"
#include "profile/record/trace/simulator/x86/Translator.h"
#include "profile/support/Failure.h"
#include "llvm/Support/Endian.h"
#include "llvm/TargetParser/Triple.h"
#include <cpuid.h>
#include <sys/syscall.h>

using namespace llvm;

namespace hotweave {
namespace {

using namespace x86;
using Content = MemoryImage::Content;

/// The real thread is left to run a longer string move, which would exceed any
/// pause.
constexpr uint64_t LongestString = 256 << 10;

struct X86Suspension : Suspension {
  VectorState Vectors;
  RegisterSet Unknown = 0;
  uint64_t ThreadPointer = 0;
  /// The register into which the thread is about to load its thread pointer.
  std::optional<uint8_t> ThreadPointerIn;
};

class X86Simulator final : public Simulator {
public:
  X86Simulator(std::unique_ptr<TargetTools> Tools,
               std::unique_ptr<Machine> NewHost, MemoryImage &Memory)
      : Host(std::move(NewHost)), Operand(Host->operand()), Memory(Memory),
        Instructions(std::move(Tools), *Host) {}

  bool load(const Registers &Real, uint64_t ThreadPointer) override;
  StepResult stepOnce(const uint8_t *Code);
  std::unique_ptr<Suspension> suspend() override;
  bool resume(const Suspension &Waiting, const Registers &Real) override;

  uint64_t threadPointer() const override { return State[FsBase]; }
  std::optional<uint64_t> stateHash() const override;
  bool agreesWith(const Registers &Real) const override;

private:
  Instruction &find(const uint8_t *Code);
  StepResult perform(const Instruction &Next);
  StepResult jump(const Instruction &Next);
  StepResult returnFromCall();
  bool runNatively(const Instruction &Next);
  StepResult runString(const Instruction &Next);
  Content readWord(uint64_t Place, size_t Width, uint64_t &Value);
  bool writeWord(uint64_t Place, size_t Width, uint64_t Value, bool IsKnown);
  Content evaluate(const Instruction &Next, uint64_t &Value);
  bool assign(uint8_t Register, uint64_t Value, Content Found);
  bool push(uint64_t Value, bool IsKnown);
  bool pop(uint8_t Register);

  std::unique_ptr<Machine> Host;
  uint8_t *const Operand;
  MemoryImage &Memory;
  Translator Instructions;
  /// By their bytes, so that they hold for any process and load address.
  DenseMap<Window, Instruction *> Translated;
  std::deque<Instruction> Storage;
  /// Hint points at the last instruction's cache of what follows it.
  Instruction *Unlinked = nullptr, **Hint = &Unlinked;

  RegisterSet Unknown = 0;
  /// After NeedsThread, the instruction for the thread to run; else null.
  const Instruction *Delegated = nullptr;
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

bool X86Simulator::load(const Registers &Real, uint64_t ThreadPointer) {
  Host->bindToThread();
  Host->Vectors.SseControl = VectorState::DefaultSseControl;
  copy(slotsOf(Real), State);
  State[FsBase] = ThreadPointer;
  Address = Real.position().Address;
  Unknown = AllVectors | (ThreadPointer ? bitOf(GsBase) : SegmentBases);
  return !hasDirectionFlag(Real);
}

/// C libraries keep the thread pointer in the word that it points to.
static bool loadsThreadPointer(const Instruction &Next) {
  return Next.Does == Action::Load && Next.Width == sizeof(uint64_t) &&
         Next.Segment == FsBase && Next.Base == Zero && Next.Index == Zero &&
         Next.Displacement == 0;
}

std::unique_ptr<Suspension> X86Simulator::suspend() {
  auto Waiting = std::make_unique<X86Suspension>();
  Waiting->Rendezvous = {Address, State[Rsp]};
  Waiting->Vectors = Host->Vectors;
  Waiting->Unknown = Unknown;
  Waiting->ThreadPointer = State[FsBase];
  if (!Delegated)
    return Waiting;
  Waiting->Rendezvous.Address += Delegated->Size;
  Waiting->Unknown |=
      Delegated->Does == Action::Refuse ? AllVectors : Delegated->Flow.Writes;
  if (loadsThreadPointer(*Delegated))
    Waiting->ThreadPointerIn = Delegated->Detail;
  return Waiting;
}

bool X86Simulator::resume(const Suspension &Waiting, const Registers &Real) {
  const auto &Saved = static_cast<const X86Suspension &>(Waiting);
  if (!load(Real, Saved.ThreadPointerIn ? slotsOf(Real)[*Saved.ThreadPointerIn]
                                        : Saved.ThreadPointer))
    return false;
  Host->Vectors = Saved.Vectors;
  Unknown &= Saved.Unknown | ~AllVectors;
  return true;
}

std::optional<uint64_t> X86Simulator::stateHash() const {
  if (Unknown & AllGeneral)
    return std::nullopt;
  return stateHashOf(Address, State);
}

bool X86Simulator::agreesWith(const Registers &Real) const {
  SampledSlots Slots = slotsOf(Real);
  for (unsigned Place = 0; Place < GeneralRegisters; ++Place)
    if (!(Unknown & bitOf(Place)) && State[Place] != Slots[Place])
      return false;
  return Address == Real.position().Address;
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
    Translated.clear();
    Storage.clear();
    Hint = &Unlinked;
  }
  Instruction *&Found = Translated[Bytes];
  if (!Found) {
    Found =
        &Storage.emplace_back(Instructions.translate({Code, WindowSize - 1}));
    Found->Bytes = Bytes;
  }
  *Hint = Found;
  return *Found;
}

Simulator::StepResult Simulator::step(const uint8_t *Code) {
  return static_cast<X86Simulator *>(this)->stepOnce(Code);
}

Simulator::StepResult X86Simulator::stepOnce(const uint8_t *Code) {
  Instruction &Next = find(Code);
  State[NextAddress] = Address + Next.Size;
  StepResult Result = NeedsValue;
  uint64_t Missing = Unknown & Next.Needs;
  if (!Missing)
    Result = perform(Next);
  else if (Missing & SegmentBases)
    // No sample holds these, so the thread must make the access itself.
    Result =
        is_contained({Action::Native, Action::Load, Action::Store}, Next.Does)
            ? NeedsThread
            : Stuck;
  if (Result < NeedsValue)
    Address = State[NextAddress];
  else
    Delegated = Result == NeedsThread ? &Next : nullptr;
  Hint = &Next.Followers[Result == Jumped || Result == Returned];
  return Result;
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

static bool returnsToCaller(uint64_t SystemCall) {
  return !is_contained<std::initializer_list<uint64_t>>(
      {SYS_execve, SYS_execveat, SYS_exit, SYS_exit_group, SYS_rt_sigreturn},
      SystemCall);
}

Simulator::StepResult X86Simulator::perform(const Instruction &Next) {
  auto StuckUnless = [](bool Succeeded) {
    return Succeeded ? Straight : Stuck;
  };
  uint64_t Value = 0;
  switch (Next.Does) {
  case Action::Native:
    return StuckUnless(runNatively(Next));
  case Action::LoadAddress:
  case Action::Load: {
    Content Found = evaluate(Next, Value);
    return StuckUnless(assign(Next.Detail, Value, Found));
  }
  case Action::Store:
    return StuckUnless(writeWord(Next.operand(), Next.Width, State[Next.Detail],
                                 !(Unknown & bitOf(Next.Detail))));
  case Action::JumpIf:
    return holds(Next.Detail) ? jump(Next) : Straight;
  case Action::JumpIfCountIsZero:
    return State[Rcx] == 0 ? jump(Next) : Straight;
  case Action::Jump:
  case Action::Call:
    return jump(Next);
  case Action::Return:
    return returnFromCall();
  case Action::Push: {
    Content Found = evaluate(Next, Value);
    return StuckUnless(Found != Content::Unavailable &&
                       push(Value, Found == Content::Known));
  }
  case Action::Pop:
    return StuckUnless(pop(Next.Detail));
  case Action::Leave:
    assign(Rsp, State[Rbp], Content::Known);
    return StuckUnless(pop(Rbp));
  case Action::MoveString:
  case Action::StoreString:
    return runString(Next);
  case Action::RestoreVectors:
    Unknown |= AllVectors;
    return Straight;
  case Action::Skip:
    return Straight;
  case Action::Pause:
    return Paused;
  case Action::SystemCall:
    return returnsToCaller(State[Rax]) ? NeedsThread : Leaves;
  case Action::Refuse:
    return NeedsThread;
  case Action::Trap:
    break;
  }
  return Stuck;
}

Simulator::StepResult X86Simulator::jump(const Instruction &Next) {
  uint64_t Target = 0;
  Content Found = evaluate(Next, Target);
  if (Found != Content::Known)
    return Found == Content::Unknown ? NeedsValue : Stuck;
  if (Next.Does == Action::Call && !push(State[NextAddress], true))
    return Stuck;
  State[NextAddress] = Target;
  return Jumped;
}

Simulator::StepResult X86Simulator::returnFromCall() {
  Content Found = readWord(State[Rsp], sizeof(uint64_t), State[NextAddress]);
  if (Found != Content::Known)
    return Found == Content::Unknown ? NeedsValue : Stuck;
  State[Rsp] += sizeof(uint64_t);
  return Returned;
}

/// The memory operand is copied to the Machine's buffer, and back afterwards.
bool X86Simulator::runNatively(const Instruction &Next) {
  const DataFlow &Flow = Next.Flow;
  uint64_t Place = Next.IsIndirect ? Next.operand() : 0;
  // Most operands fit in a word, which is copied whole to spare a call.
  uint8_t *Word = Next.IsIndirect && Next.Width <= sizeof(uint64_t)
                      ? Memory.direct(Place, sizeof(uint64_t))
                      : nullptr;
  Content Loaded = Content::Known;
  if (Word)
    std::memcpy(Operand, Word, sizeof(uint64_t));
  else if (Flow.Loads)
    Loaded = Memory.read(Place, Operand, Next.Width);
  if (Loaded == Content::Unavailable)
    return false;
  if (Loaded == Content::Unknown || Unknown & Flow.Reads) {
    Unknown |= Flow.Writes;
    return !Flow.Stores || Memory.markUnknown(Place, Next.Width);
  }
  Unknown &= ~Flow.Replaces;
  if (!Host->run(Next.Code, Next.UsesVectors))
    return false;
  if (!Flow.Stores)
    return true;
  if (!Word)
    return Memory.write(Place, Operand, Next.Width);
  std::memcpy(Word, Operand, sizeof(uint64_t));
  return true;
}

Simulator::StepResult X86Simulator::runString(const Instruction &Next) {
  size_t Width = Next.Width;
  if (Next.Repeats && State[Rcx] > LongestString / Width)
    return NeedsThread;
  uint64_t Count = Next.Repeats ? std::exchange(State[Rcx], 0) : 1;
  bool Moves = Next.Does == Action::MoveString;
  char Chunk[256];
  for (size_t At = 0; !Moves && At < std::size(Chunk); At += Width)
    std::memcpy(Chunk + At, &State[Rax], Width);
  // A move onto its own source repeats what it has just written.
  size_t Stride =
      Moves && State[Rdi] - State[Rsi] < sizeof Chunk ? Width : sizeof Chunk;
  for (uint64_t Left = Count * Width; Left != 0;) {
    size_t Part = std::min(Left, Stride);
    Content Found =
        Moves ? Memory.read(State[Rsi], Chunk, Part) : Content::Known;
    if (Found == Content::Unavailable ||
        !(Found == Content::Known ? Memory.write(State[Rdi], Chunk, Part)
                                  : Memory.markUnknown(State[Rdi], Part)))
      return Stuck;
    State[Rsi] += Moves ? Part : 0;
    State[Rdi] += Part;
    Left -= Part;
  }
  return Straight;
}

/// Reads up to eight bytes, and zero-extends them.
Content X86Simulator::readWord(uint64_t Place, size_t Width, uint64_t &Value) {
  Value = 0;
  const uint8_t *Bytes = Memory.direct(Place, sizeof Value);
  if (!Bytes)
    return Memory.read(Place, &Value, Width);
  Value = support::endian::read64le(Bytes) & ~uint64_t(0) >> (64 - 8 * Width);
  return Content::Known;
}

/// Writes four or eight bytes.
bool X86Simulator::writeWord(uint64_t Place, size_t Width, uint64_t Value,
                             bool IsKnown) {
  if (!IsKnown)
    return Memory.markUnknown(Place, Width);
  uint8_t *Bytes = Memory.direct(Place, Width);
  if (!Bytes)
    return Memory.write(Place, &Value, Width);
  if (Width == sizeof Value)
    support::endian::write64le(Bytes, Value);
  else
    support::endian::write32le(Bytes, Value);
  return true;
}

/// Gets the value of an interpreted instruction's operand.
Content X86Simulator::evaluate(const Instruction &Next, uint64_t &Value) {
  Value = Next.operand();
  if (Next.IsIndirect)
    return readWord(Value, Next.Width, Value);
  return Unknown & (bitOf(Next.Base) | bitOf(Next.Index)) ? Content::Unknown
                                                          : Content::Known;
}

bool X86Simulator::assign(uint8_t Register, uint64_t Value, Content Found) {
  State[Register] = Value;
  Unknown &= ~RegisterSet(bitOf(Register));
  Unknown |= Found == Content::Known ? 0 : bitOf(Register);
  return Found != Content::Unavailable;
}

bool X86Simulator::push(uint64_t Value, bool IsKnown) {
  State[Rsp] -= sizeof Value;
  return writeWord(State[Rsp], sizeof Value, Value, IsKnown);
}

bool X86Simulator::pop(uint8_t Register) {
  uint64_t Value = 0;
  Content Found = readWord(State[Rsp], sizeof Value, Value);
  State[Rsp] += sizeof Value;
  return assign(Register, Value, Found);
}

} // namespace hotweave
