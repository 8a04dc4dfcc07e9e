// The general registers of one of the kernel's samples, in the Machine's terms.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_SIMULATOR_X86_REGISTERS_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_SIMULATOR_X86_REGISTERS_H

#include "profile/record/trace/simulator/Processor.h"
#include "profile/record/trace/simulator/x86/Machine.h"

namespace hotweave::x86 {

/// The slots up to and including Flags.
using SampledSlots = std::array<uint64_t, Flags + 1>;

SampledSlots slotsOf(const Registers &Real);
/// Whether string instructions would go downwards, which is not simulated.
bool hasDirectionFlag(const Registers &Real);
/// \p Slots points at the general registers.
uint64_t stateHashOf(uint64_t Address, const uint64_t *Slots);

} // namespace hotweave::x86

#endif
