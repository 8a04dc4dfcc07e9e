// Runs a function on the processor and in the simulator, one instruction at a
// time. There is no other process: the trap flag makes the processor raise
// SIGTRAP after each instruction, and the handler compares the two.

#ifndef HOTWEAVE_TEST_UNIT_RECORD_LOCKSTEP_H
#define HOTWEAVE_TEST_UNIT_RECORD_LOCKSTEP_H

#include "profile/record/trace/simulator/Processor.h"

namespace hotweave {

/// Takes all of this process for one file.
constexpr CodeRegion AllCode = {0, ~uint64_t(0)};

struct LockstepResult {
  /// The instructions that were simulated, and how often the simulator needed a
  /// value from the real thread, or needed it to run an instruction.
  unsigned Steps = 0, StopsForValues = 0, StopsForThread = 0;
  /// Where the two first differed or the simulator was stuck; else zero.
  uint64_t FailedAt = 0;
};

LockstepResult runInLockstep(void (*Body)(), bool KnowsThreadPointer = true);

/// A MemoryImage::PageSource for this process's own memory.
MemoryImage::Content fetchOwnPage(uint64_t Address, uint8_t *To);

/// Registers in which all but these two are zero.
Registers registersAt(const void *Code, const void *Stack);

} // namespace hotweave

#endif
