// What the simulator does for each of LLVM's opcodes. LLVM installs no header
// with their numbers, so they are told apart by name.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_SIMULATOR_X86_RECIPE_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_SIMULATOR_X86_RECIPE_H

#include "profile/record/trace/simulator/x86/Instruction.h"

namespace hotweave::x86 {

struct Recipe {
  Action Does = Action::Native;
  /// As in Instruction. A width of zero is left to be found from the operand.
  uint8_t Detail = 0, Width = 0;
  /// For Action::Compute: whether only the flags are kept, and whether the
  /// first operand is the accumulator, which LLVM then does not list.
  bool OnlyCompares = false, UsesAccumulator = false;
};

Recipe recipeFor(llvm::StringRef OpcodeName);

} // namespace hotweave::x86

#endif
