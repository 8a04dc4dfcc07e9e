// How the simulator performs each instruction.

#include "profile/record/trace/simulator/x86/Arithmetic.h"
#include "profile/record/trace/simulator/x86/X86Simulator.h"
#include "llvm/Support/Endian.h"
#include <sys/syscall.h>

using namespace llvm;

namespace hotweave {

using namespace x86;
using Content = MemoryImage::Content;

/// The real thread is left to run a longer string move, which would exceed any
/// pause.
static constexpr uint64_t LongestString = 256 << 10;

Simulator::Stretch Simulator::run(const CodeRegion &Region, uint32_t Limit) {
  return static_cast<X86Simulator *>(this)->runStraight(Region, Limit);
}

/// No sample holds the segment bases, so the thread must make such an access
/// itself. After a jump, it could not be found again.
static Simulator::StepResult whenMissing(const Instruction &Next,
                                         uint64_t Missing) {
  if (!(Missing & SegmentBases))
    return Simulator::NeedsValue;
  return is_contained({Action::Jump, Action::Call, Action::Push}, Next.Does)
             ? Simulator::Stuck
             : Simulator::NeedsThread;
}

Simulator::Stretch X86Simulator::runStraight(const CodeRegion &Region,
                                             uint32_t Limit) {
  // Copies of members can stay in registers.
  uint64_t At = Address, Last = 0;
  uint32_t *Follower = Link;
  uint32_t Count = 0;
  StepResult Ending = Straight;
  while (Ending == Straight && Count < Limit) {
    Instruction *Next = Code.find(Region, At, std::exchange(Follower, nullptr));
    if (!Next) {
      Ending = Stuck;
      break;
    }
    uint64_t After = State[NextAddress] = At + Next->Size;
    uint64_t Missing = Unknown & Next->Needs;
    Ending = Missing ? whenMissing(*Next, Missing) : perform(*Next);
    if (Ending >= NeedsValue) {
      Delegated = Ending == NeedsThread ? Next : nullptr;
      break;
    }
    ++Count;
    Last = At;
    if (Ending == Straight) {
      At = After;
      Follower = Next->MayLink ? &Next->Followers[0] : nullptr;
      continue;
    }
    At = State[NextAddress];
    if (Next->MayLink && Next->hasFixedTarget() && Region.contains(At))
      Follower = &Next->Followers[1];
  }
  Address = At;
  Link = Follower;
  return {Ending, Count, Last};
}

static bool returnsToCaller(uint64_t SystemCall) {
  return !is_contained<std::initializer_list<uint64_t>>(
      {SYS_execve, SYS_execveat, SYS_exit, SYS_exit_group, SYS_rt_sigreturn},
      SystemCall);
}

LLVM_ATTRIBUTE_ALWAYS_INLINE Simulator::StepResult
X86Simulator::perform(const Instruction &Next) {
  auto StuckUnless = [](bool Succeeded) {
    return Succeeded ? Straight : Stuck;
  };
  uint64_t Value = 0;
  switch (Next.Does) {
  case Action::Native:
    return StuckUnless(runNatively(Next));
  case Action::LoadAddress:
    State[Next.Register] = Next.operand();
    markKnown(bitOf(Next.Register),
              isKnown(bitOf(Next.Base) | bitOf(Next.Index)));
    return Straight;
  case Action::Load: {
    Content Found = readWord(Next.operand(), Next.Width, Value);
    return StuckUnless(assign(Next.Register, Value, Found));
  }
  case Action::Extend: {
    Content Found = evaluate(Next, Value);
    return StuckUnless(
        assign(Next.Register, extend(Next.Detail, Value, Next.Width), Found));
  }
  case Action::LoadWideConstant:
    assign(Next.Register, Make_64(Next.Immediate, Next.Displacement),
           Content::Known);
    return Straight;
  case Action::Store:
    return StuckUnless(writeWord(Next.operand(), Next.Width,
                                 State[Next.Register] + Next.Immediate,
                                 isKnown(bitOf(Next.Register))));
  case Action::Compute:
    return StuckUnless(computeInRegister(Next));
  case Action::CompareMemory:
  case Action::ComputeInMemory:
    return StuckUnless(computeInMemory(Next));
  case Action::Shift: {
    Computed Result =
        shift(Next.Detail, State[Next.Register], Next.Immediate, Next.Width);
    State[Next.Register] = Result.Value;
    State[Flags] = Result.Flags;
    markKnown(AllFlags, isKnown(bitOf(Next.Register)));
    return Straight;
  }
  case Action::MoveIf:
    return StuckUnless(moveIf(Next));
  case Action::SetIf:
    State[Next.Register] = (State[Next.Register] & ~uint64_t(0xff)) |
                           uint64_t(holds(Next.Detail, State[Flags]));
    markKnown(bitOf(Next.Register),
              isKnown(bitOf(Next.Register) | flagsTestedBy(Next.Detail)));
    return Straight;
  case Action::JumpIf:
    if (!holds(Next.Detail, State[Flags]))
      return Straight;
    State[NextAddress] += Next.Displacement;
    return Jumped;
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
    return StuckUnless(pop(Next.Register));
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

LLVM_ATTRIBUTE_ALWAYS_INLINE Simulator::StepResult
X86Simulator::jump(const Instruction &Next) {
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

void X86Simulator::setFlags(uint8_t Which, uint64_t Value, bool IsKnown) {
  State[Flags] = Value;
  markKnown(Which >= Increment ? bitOf(Flags) : AllFlags, IsKnown);
}

LLVM_ATTRIBUTE_ALWAYS_INLINE bool
X86Simulator::computeInRegister(const Instruction &Next) {
  uint64_t Left = State[Next.Left], Right = 0;
  Content Found = evaluate(Next, Right);
  bool IsKnown = Found == Content::Known && isKnown(bitOf(Next.Left));
  Computed Result = compute(Next.Detail, Left, Right, Next.Width, State[Flags]);
  // A result of 32 bits clears the upper half. A narrower one merges.
  uint64_t Kept =
      Next.Width < sizeof(uint32_t) ? ~uint64_t(0) << 8 * Next.Width : 0;
  State[Next.Register] = (Left & Kept) | Result.Value;
  markKnown(bitOf(Next.Register), IsKnown);
  setFlags(Next.Detail, Result.Flags, IsKnown);
  return Found != Content::Unavailable;
}

bool X86Simulator::computeInMemory(const Instruction &Next) {
  uint64_t Place = Next.operand(), Left = 0;
  Content Found = readWord(Place, Next.Width, Left);
  bool IsKnown = Found == Content::Known && isKnown(bitOf(Next.Register));
  Computed Result =
      compute(Next.Detail, Left, State[Next.Register] + Next.Immediate,
              Next.Width, State[Flags]);
  setFlags(Next.Detail, Result.Flags, IsKnown);
  return Found != Content::Unavailable &&
         (Next.Does == Action::CompareMemory ||
          writeWord(Place, Next.Width, Result.Value, IsKnown));
}

bool X86Simulator::moveIf(const Instruction &Next) {
  uint64_t Source = 0;
  Content Found = evaluate(Next, Source);
  bool Moves = holds(Next.Detail, State[Flags]);
  uint64_t &Target = State[Next.Register];
  Target = extend(WithZeros, Moves ? Source : Target, Next.Width);
  markKnown(bitOf(Next.Register), isKnown(flagsTestedBy(Next.Detail)) &&
                                      (Moves ? Found == Content::Known
                                             : isKnown(bitOf(Next.Register))));
  return Found != Content::Unavailable;
}

/// The memory operand is copied to the Machine's buffer, and back afterwards.
bool X86Simulator::runNatively(const Instruction &Next) {
  const NativeCopy &Copy = Code.copyOf(Next);
  const DataFlow &Flow = Copy.Flow;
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
  if (!Host->run(Copy.Code, Copy.Vectors))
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
  bool Repeats = Next.Detail;
  if (Repeats && State[Rcx] > LongestString / Width)
    return NeedsThread;
  uint64_t Count = Repeats ? std::exchange(State[Rcx], 0) : 1;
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
LLVM_ATTRIBUTE_ALWAYS_INLINE Content X86Simulator::readWord(uint64_t Place,
                                                            size_t Width,
                                                            uint64_t &Value) {
  Value = 0;
  const uint8_t *Bytes = Memory.direct(Place, sizeof Value);
  if (!Bytes)
    return Memory.read(Place, &Value, Width);
  Value = support::endian::read64le(Bytes) & ~uint64_t(0) >> spareBits(Width);
  return Content::Known;
}

/// Writes up to eight bytes.
LLVM_ATTRIBUTE_ALWAYS_INLINE bool X86Simulator::writeWord(uint64_t Place,
                                                          size_t Width,
                                                          uint64_t Value,
                                                          bool IsKnown) {
  if (!IsKnown)
    return Memory.markUnknown(Place, Width);
  uint8_t *Bytes = Memory.direct(Place, sizeof Value);
  if (!Bytes)
    return Memory.write(Place, &Value, Width);
  uint64_t Mask = ~uint64_t(0) >> spareBits(Width);
  support::endian::write64le(Bytes, (support::endian::read64le(Bytes) & ~Mask) |
                                        (Value & Mask));
  return true;
}

/// Gets the value of an interpreted instruction's operand.
LLVM_ATTRIBUTE_ALWAYS_INLINE Content
X86Simulator::evaluate(const Instruction &Next, uint64_t &Value) {
  Value = Next.operand();
  if (Next.IsIndirect)
    return readWord(Value, Next.Width, Value);
  return Unknown & (bitOf(Next.Base) | bitOf(Next.Index)) ? Content::Unknown
                                                          : Content::Known;
}

bool X86Simulator::assign(uint8_t Register, uint64_t Value, Content Found) {
  State[Register] = Value;
  markKnown(bitOf(Register), Found == Content::Known);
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
