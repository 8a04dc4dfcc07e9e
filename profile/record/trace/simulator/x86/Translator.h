// Decodes an instruction into what the simulator needs to perform it.
//
// The traced code never gains the recorder's rights: an instruction runs on the
// processor only if LLVM describes all that it touches.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_SIMULATOR_X86_TRANSLATOR_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_SIMULATOR_X86_TRANSLATOR_H

#include "profile/binary/Targets.h"
#include "profile/record/trace/simulator/x86/Recipe.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCInst.h"
#include <deque>

namespace hotweave::x86 {

class Translator {
public:
  Translator(std::unique_ptr<TargetTools> Tools, Machine &Host);

  /// The Machine must not be full.
  Instruction translate(llvm::ArrayRef<uint8_t> Bytes);
  const NativeCopy &copyOf(const Instruction &Native) const {
    return Copies[Native.Immediate];
  }
  /// Forgets every copy, and empties the Machine.
  void clear();

private:
  struct RegisterUse {
    enum { Forbidden, General, Vector, Addressing, Status } Kind = Forbidden;
    Slot Place = Zero;
    bool IsNarrow = false;
    /// AH, BH, CH or DH, which only the Machine handles.
    bool IsHighByte = false;
  };

  void classifyRegisters();
  bool takeAddress(const llvm::MCInst &Decoded, unsigned First,
                   Instruction &Result);
  bool takeSource(const llvm::MCInst &Decoded, unsigned First,
                  Instruction &Result);
  bool takeRegister(const llvm::MCOperand &Operand, Slot &Place) const;
  bool takeComputedValue(const llvm::MCInst &Decoded, Instruction &Result);
  bool takeArithmetic(const llvm::MCInst &Decoded, const Recipe &How,
                      Instruction &Result);
  bool takeMemoryAndValue(const llvm::MCInst &Decoded, Instruction &Result);
  bool takeShift(const llvm::MCInst &Decoded, Instruction &Result);
  bool takeOperands(const llvm::MCInst &Decoded, const Recipe &How,
                    Instruction &Result);
  bool isContained(const llvm::MCInst &Decoded, bool HasMemoryOperand,
                   bool &UsesVectors) const;
  bool encode(llvm::MCInst Decoded, Instruction &Result);

  std::unique_ptr<TargetTools> Tools;
  std::unique_ptr<llvm::MCCodeEmitter> Encoder;
  /// By LLVM's register number.
  std::vector<RegisterUse> Uses;
  /// By opcode, each from when it is first needed.
  std::vector<std::optional<Recipe>> Recipes;
  std::deque<NativeCopy> Copies;
  DataFlowReader Flows;
  Machine &Host;
};

} // namespace hotweave::x86

#endif
