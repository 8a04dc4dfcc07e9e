// One function's instructions, and the block boundaries that BOLT would find in
// them: branch targets, jump table entries and whatever follows a branch.

#ifndef HOTWEAVE_PROFILE_BINARY_FUNCTIONCODE_H
#define HOTWEAVE_PROFILE_BINARY_FUNCTIONCODE_H

#include "profile/binary/Disassembler.h"
#include <vector>

namespace hotweave {

class FunctionCode {
public:
  FunctionCode(const Binary &File, const Disassembler &Decoder,
               const FunctionSymbol &Symbol);

  llvm::ArrayRef<DecodedInstruction> instructions() const {
    return Instructions;
  }
  /// \p At must be one of instructions().
  bool startsBlock(const DecodedInstruction &At) const {
    return StartsBlock[&At - Instructions.data()];
  }
  /// Null unless an instruction starts at \p Address.
  const DecodedInstruction *instructionAt(uint64_t Address) const;
  bool followsCall(uint64_t Address) const;
  /// Notes a jump's target that the code alone may not reveal.
  void addBlockStart(uint64_t Address);

  /// Gives \p Visit the last instruction of each block that a straight run from
  /// \p First to \p Last falls out of. False, with no visit, if the code allows
  /// no such run.
  bool forEachFallThrough(
      uint64_t First, uint64_t Last,
      llvm::function_ref<void(const DecodedInstruction &)> Visit) const;

private:
  bool jumpsWithin(const DecodedInstruction &Jump) const;
  void addJumpTables(const Binary &File);

  const FunctionSymbol &Symbol;
  std::vector<DecodedInstruction> Instructions;
  std::vector<bool> StartsBlock;
};

} // namespace hotweave

#endif
