// How often each instruction of a binary ran and each call was made, worked out
// from a raw profile and the machine code alone.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROFILES_SAMPLES_CODECOUNTS_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROFILES_SAMPLES_CODECOUNTS_H

#include "profile/RawProfile.h"
#include "profile/binary/Binary.h"
#include <map>

namespace hotweave {

/// Counts are in recorded branches; those inferred from samples have fractions.
struct CodeCounts {
  using ByAddresses = std::map<std::pair<uint64_t, uint64_t>, double>;
  /// The address of all code in other files, as llvm-profgen has it.
  static constexpr uint64_t Outside = 1;

  /// By the first and the last instruction of each block that ran.
  ByAddresses Blocks;
  /// By the calling instruction and its target.
  ByAddresses Calls;
};

/// Fails unless at least half of \p Raw's counts fit \p File, and warns of any
/// smaller loss.
llvm::Expected<CodeCounts> countCode(const RawProfile &Raw, const Binary &File);

} // namespace hotweave

#endif
