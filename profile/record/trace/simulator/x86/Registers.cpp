#include "profile/record/trace/simulator/x86/Registers.h"
#include "llvm/ADT/bit.h"
#include <asm/perf_regs.h>

namespace hotweave {

/// AX to FLAGS and R8 to R15, without the segment selectors between them.
const uint64_t Registers::Mask =
    ((2 << PERF_REG_X86_FLAGS) - 1) | (0xff << PERF_REG_X86_R8);
static constexpr size_t PlaceOfR8 = PERF_REG_X86_FLAGS + 1;
static constexpr uint64_t DirectionFlag = 1 << 10, OverflowFlag = 1 << 11;

Position Registers::position() const {
  return {Values[PERF_REG_X86_IP], Values[PERF_REG_X86_SP]};
}

uint64_t Registers::stateHash() const {
  return x86::stateHashOf(position().Address, x86::slotsOf(*this).data());
}

x86::SampledSlots x86::slotsOf(const Registers &Real) {
  const auto &Values = Real.Values;
  SampledSlots Slots = {Values[PERF_REG_X86_AX], Values[PERF_REG_X86_CX],
                        Values[PERF_REG_X86_DX], Values[PERF_REG_X86_BX],
                        Values[PERF_REG_X86_SP], Values[PERF_REG_X86_BP],
                        Values[PERF_REG_X86_SI], Values[PERF_REG_X86_DI]};
  std::copy(Values.begin() + PlaceOfR8, Values.end(), &Slots[Rdi + 1]);
  uint64_t Word = Values[PERF_REG_X86_FLAGS];
  Slots[Flags] = (Word & 0xff) << 8 | ((Word & OverflowFlag) != 0);
  return Slots;
}

bool x86::hasDirectionFlag(const Registers &Real) {
  return Real.Values[PERF_REG_X86_FLAGS] & DirectionFlag;
}

uint64_t x86::stateHashOf(uint64_t Address, const uint64_t *Slots) {
  // A lap hashes every step, so the products are independent and can overlap.
  uint64_t Hash = Address;
  for (size_t Place = 0; Place < GeneralRegisters; ++Place)
    Hash = llvm::rotl(Hash, 7) ^ Slots[Place] * 0x9e3779b97f4a7c15;
  return Hash;
}

} // namespace hotweave
