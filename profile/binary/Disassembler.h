// Decodes a binary's instructions, keeping only what bears on control flow.

#ifndef HOTWEAVE_PROFILE_BINARY_DISASSEMBLER_H
#define HOTWEAVE_PROFILE_BINARY_DISASSEMBLER_H

#include "profile/binary/Binary.h"
#include <optional>

namespace hotweave {

struct TargetTools;

struct DecodedInstruction {
  enum Kind { Plain, Jump, ConditionalJump, Call, Return };

  Kind Flow = Plain;
  uint64_t Address = 0;
  uint64_t Size = 0;
  /// Set for a direct jump or call.
  std::optional<uint64_t> Target;
  /// On x86-64, a fixed address that the instruction computes or jumps through.
  /// It may be the address of a jump table.
  std::optional<uint64_t> Reference;

  uint64_t end() const { return Address + Size; }
  bool isJump() const { return Flow == Jump || Flow == ConditionalJump; }
};

/// Decodes x86-64 and AArch64. It is not thread-safe.
class Disassembler {
public:
  static llvm::Expected<std::unique_ptr<Disassembler>>
  create(const Binary &File);
  ~Disassembler();

  /// Nothing if no valid instruction starts at \p Address.
  std::optional<DecodedInstruction> decode(uint64_t Address) const;

private:
  Disassembler(const Binary &File, std::unique_ptr<TargetTools> Tools);

  const Binary &File;
  std::unique_ptr<TargetTools> Tools;
};

} // namespace hotweave

#endif
