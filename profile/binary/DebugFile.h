// Finds the separate file that holds a stripped binary's symbols and block map,
// in the places where gdb looks.

#ifndef HOTWEAVE_PROFILE_BINARY_DEBUGFILE_H
#define HOTWEAVE_PROFILE_BINARY_DEBUGFILE_H

#include "profile/binary/Binary.h"
#include "profile/binary/ElfFile.h"

namespace hotweave {

struct DebugFileSearch {
  std::optional<ElfFile> Found;
  /// If none was found: why a file in one of the usual places was rejected, or
  /// else which file the binary's debug link asks for.
  std::string Problem;
};

/// Fails only if the file that \p Options names does not belong to \p Program.
llvm::Expected<DebugFileSearch> findDebugFile(const ElfFile &Program,
                                              const BinaryOptions &Options);

} // namespace hotweave

#endif
