// Finds, before any work, an output that would replace a file still needed.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_LINK_OUTPUTCHECKS_H
#define HOTWEAVE_UTILS_HOTWEAVE_LINK_OUTPUTCHECKS_H

#include "utils/hotweave/link/LinkCommand.h"

namespace hotweave {

struct NamedFile {
  /// Such as "the profile".
  std::string Role;
  /// If it is empty, the file is ignored.
  std::string Path;
};

/// Fails if two of \p Written are the same file, or if one of them is also
/// among \p Read. Links and other spellings of a path count as the same file.
llvm::Error checkDistinct(llvm::ArrayRef<NamedFile> Written,
                          llvm::ArrayRef<NamedFile> Read);

/// Fails if \p File cannot be written, is compiled code, or is in \p
/// WorkFolder.
llvm::Error checkPlaceFor(const NamedFile &File, llvm::StringRef WorkFolder);

/// Fails unless \p Link's output, and the profiles \p Kept, can be written with
/// no harm to each other, to \p Read, to the link's files or to \p WorkFolder.
llvm::Error checkOutputs(const LinkCommand &Link, llvm::StringRef WorkFolder,
                         llvm::ArrayRef<NamedFile> Kept,
                         llvm::ArrayRef<NamedFile> Read);

} // namespace hotweave

#endif
