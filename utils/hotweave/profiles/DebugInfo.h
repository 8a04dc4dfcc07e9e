// Reads a binary's DWARF in a child process. LLVM's parser trusts its input: a
// few damaged bytes can make it crash, or allocate memory without end.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROFILES_DEBUGINFO_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROFILES_DEBUGINFO_H

#include "profile/binary/Binary.h"

namespace llvm {
class DWARFContext;
} // namespace llvm

namespace hotweave {

struct DebugInfoReading {
  /// What the reader wrote. After a crash, this is as much as it had flushed.
  std::string Findings;
  /// The file that holds the DWARF, which may be a separate debug file.
  std::string Path;
  /// The first problem that the parser met; empty if there was none.
  std::string Damage;
  bool Crashed = false;
};

/// Runs \p Reader in the child, so its only effect is what it writes to the
/// stream. It should pass errors to the context's recoverable error handler.
llvm::Expected<DebugInfoReading> readDebugInfo(
    const Binary &File,
    llvm::function_ref<void(llvm::DWARFContext &, llvm::raw_ostream &)> Reader);

} // namespace hotweave

#endif
