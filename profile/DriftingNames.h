// Some symbols hold a hash of how or where they were built, which changes while
// their code stays the same. This file takes those hashes out.

#ifndef HOTWEAVE_PROFILE_DRIFTINGNAMES_H
#define HOTWEAVE_PROFILE_DRIFTINGNAMES_H

#include "llvm/ADT/StringRef.h"
#include <string>

namespace hotweave {

/// \p Symbol without ThinLTO's `.llvm.N`, the `.__uniq.N` of
/// `-funique-internal-linkage-names`, or Rust's hashes in either mangling.
///
/// The result is a key, not a symbol, and several functions may share it:
/// static functions of different files, or instances of one Rust generic. So
/// look for stableName() first, and let the file or the graph decide here.
std::string nameWithoutDrift(llvm::StringRef Symbol);

/// Whether `-funique-internal-linkage-names` tied \p Symbol to its source file.
bool hasUniqueSuffix(llvm::StringRef Symbol);

} // namespace hotweave

#endif
