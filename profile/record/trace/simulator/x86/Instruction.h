// An instruction in the form that the simulator performs.
//
// A server's burst runs most instructions once, with cold caches, so its speed
// depends on how much memory this takes. Two fit in a cache line.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_SIMULATOR_X86_INSTRUCTION_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_SIMULATOR_X86_INSTRUCTION_H

#include "profile/record/trace/simulator/x86/DataFlow.h"

namespace hotweave::x86 {

/// The most frequent come first, where the simulator's switch finds them
/// soonest.
enum class Action : uint8_t {
  /// LEA, and the moves that compute the same: of a register or a constant.
  LoadAddress,
  Load,
  /// Register = Left, combined with the operand by the Operation in Detail.
  Compute,
  JumpIf,
  /// Stores Register + Immediate.
  Store,
  Push,
  Pop,
  /// These combine the operand with Register + Immediate.
  CompareMemory,
  ComputeInMemory,
  Jump,
  Call,
  Return,
  /// A move that widens its operand, by the Extension in Detail.
  Extend,
  /// By the constant in Immediate, in the Direction in Detail.
  Shift,
  MoveIf,
  SetIf,
  /// A constant whose halves are Immediate and Displacement.
  LoadWideConstant,
  Skip,
  /// Run by the Machine, and not interpreted.
  Native,
  JumpIfCountIsZero,
  Leave,
  MoveString,
  StoreString,
  RestoreVectors,
  Pause,
  SystemCall,
  /// Not simulated, though the thread itself will get past it.
  Refuse,
  /// Not simulated, and may not lead to the next instruction.
  Trap,
};

struct alignas(32) Instruction {
  /// The CodeCache's numbers for what comes straight after it, and for the
  /// target of its direct jump. Each is zero until it is first needed.
  uint32_t Followers[2] = {};
  /// The registers that decide where it goes or which memory it touches.
  uint32_t Needs = 0;
  /// For Action::Native, this is the number of its NativeCopy.
  int32_t Immediate = 0;
  /// The operand is Segment + Base + Index * Scale + Displacement, or if
  /// IsIndirect what lies there. A register is a base alone, and a constant
  /// a displacement alone.
  int32_t Displacement = 0;
  Slot Segment = Zero, Base = Zero, Index = Zero;
  uint8_t Scale = 1;
  bool IsIndirect = false;
  /// Whether the address is cut to 32 bits.
  bool IsNarrow : 1;
  /// Whether it stands for one place in a file, and so always has the same
  /// followers.
  bool MayLink : 1;
  Action Does = Action::Trap;
  uint8_t Size = 0;
  /// The register that is written or stored, and the first one that is read.
  Slot Register = Zero, Left = Zero;
  /// A condition, what its action says, or whether a string move repeats.
  uint8_t Detail = 0;
  /// The size of the operand, or of a string's element.
  uint8_t Width = 0;

  Instruction() : IsNarrow(false), MayLink(false) {}

  uint64_t operand() const {
    uint64_t Offset = State[Base] + State[Index] * Scale + Displacement;
    return State[Segment] + (IsNarrow ? uint32_t(Offset) : Offset);
  }
  bool hasFixedTarget() const { return Base == NextAddress && !IsIndirect; }
};
static_assert(sizeof(Instruction) == 32);

/// What the Machine runs for an instruction with Action::Native.
struct NativeCopy {
  DataFlow Flow;
  const uint8_t *Code = nullptr;
  VectorUse Vectors = VectorUse::None;
};

} // namespace hotweave::x86

#endif
