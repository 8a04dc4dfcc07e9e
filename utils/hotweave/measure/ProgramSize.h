// The size of a linked program, as it is and as it would be shipped.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_MEASURE_PROGRAMSIZE_H
#define HOTWEAVE_UTILS_HOTWEAVE_MEASURE_PROGRAMSIZE_H

#include "llvm/ADT/StringRef.h"
#include <optional>

namespace hotweave {

struct ProgramSize {
  /// Nothing unless \p Path is a linked ELF file.
  static std::optional<ProgramSize> of(llvm::StringRef Path);

  uint64_t Unstripped = 0;
  /// Worked out from the sections that `strip` keeps. Its own result may differ
  /// by a little padding.
  uint64_t Stripped = 0;
};

} // namespace hotweave

#endif
