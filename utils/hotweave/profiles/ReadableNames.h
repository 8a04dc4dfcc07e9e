// Turns the symbols of C++, and of Rust in both its manglings, into names that
// a person can read. Any other symbol is its own name.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROFILES_READABLENAMES_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROFILES_READABLENAMES_H

#include "llvm/ADT/StringRef.h"
#include <string>

namespace hotweave {

/// The demangled name, with all its arguments and parameters.
std::string wholeName(llvm::StringRef Symbol);

/// The same without the hashes that change from one build to the next.
std::string steadyName(llvm::StringRef Symbol);

/// A name that fits in a row of a table. Long lists of template arguments and
/// of parameters are folded, and the return type is left out:
///
///   std::vector<…>::_M_realloc_insert<int const&>(…)
///   <alloc::vec::Vec<…> as Drop>::drop
///
/// Several functions may have the same short name.
std::string shortName(llvm::StringRef Symbol);

} // namespace hotweave

#endif
