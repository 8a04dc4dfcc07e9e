// Decodes an instruction into what the simulator needs to perform it.
//
// The traced code never gains the recorder's rights: an instruction runs on the
// processor only if LLVM describes all that it touches.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_SIMULATOR_X86_TRANSLATOR_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_SIMULATOR_X86_TRANSLATOR_H

#include "profile/binary/Targets.h"
#include "profile/record/trace/simulator/x86/DataFlow.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCInst.h"

namespace hotweave::x86 {

enum class Action : uint8_t {
  /// Not simulated, and may not lead to the next instruction.
  Trap,
  /// Not simulated, though the thread itself will get past it.
  Refuse,
  Skip,
  Pause,
  /// Run by the Machine. The rest are interpreted.
  Native,
  /// LEA, and the moves that compute the same: of a register or a constant.
  LoadAddress,
  Load,
  Store,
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
  RestoreVectors,
  SystemCall,
};

/// An instruction's bytes and those after it.
using Window = std::pair<uint64_t, uint64_t>;

struct Instruction {
  Window Bytes;
  /// The registers that decide where it goes or which memory it touches.
  uint64_t Needs = 0;
  /// An inline cache: what came next last time, straight on and after a jump.
  Instruction *Followers[2] = {};
  /// For Action::Native: its copy in the Machine.
  const uint8_t *Code = nullptr;
  /// The operand is Segment + Base + Index * Scale + Displacement, or if
  /// IsIndirect what lies there. A register is a base alone, and a constant
  /// a displacement alone.
  int32_t Displacement = 0;
  Slot Segment = Zero, Base = Zero, Index = Zero;
  uint8_t Scale = 1;
  bool IsIndirect = false;
  /// Whether the address is cut to 32 bits.
  bool IsNarrow = false;
  Action Does = Action::Trap;
  uint8_t Size = 0;
  /// A condition, or the register that is loaded or stored.
  uint8_t Detail = 0;
  /// The size of the memory operand, or of a string's element.
  uint8_t Width = 0;
  bool Repeats = false, UsesVectors = false;
  /// For Action::Native.
  DataFlow Flow;

  uint64_t operand() const {
    uint64_t Offset = State[Base] + State[Index] * Scale + Displacement;
    return State[Segment] + (IsNarrow ? uint32_t(Offset) : Offset);
  }
};

class Translator {
public:
  Translator(std::unique_ptr<TargetTools> Tools, Machine &Host);

  /// The Machine must not be full.
  Instruction translate(llvm::ArrayRef<uint8_t> Bytes);

private:
  struct RegisterUse {
    enum { Forbidden, General, Vector, Addressing, Status } Kind = Forbidden;
    Slot Place = Zero;
    bool IsNarrow = false;
  };

  void classifyRegisters();
  bool takeAddress(const llvm::MCInst &Decoded, unsigned First,
                   Instruction &Result);
  bool takeSource(const llvm::MCInst &Decoded, unsigned First,
                  Instruction &Result);
  bool takeRegister(const llvm::MCOperand &Operand, Instruction &Result);
  bool takeComputedValue(const llvm::MCInst &Decoded, Instruction &Result);
  bool takeOperands(const llvm::MCInst &Decoded, Instruction &Result);
  bool isContained(const llvm::MCInst &Decoded, Instruction &Result);
  bool encode(llvm::MCInst Decoded, Instruction &Result);

  std::unique_ptr<TargetTools> Tools;
  std::unique_ptr<llvm::MCCodeEmitter> Encoder;
  /// By LLVM's register number.
  std::vector<RegisterUse> Uses;
  DataFlowReader Flows;
  Machine &Host;
};

} // namespace hotweave::x86

#endif
