// The folder that `--symbols` names. It keeps every build that may have been
// shipped, with its symbols, in the layout that gdb and debuginfod read:
//
//   .build-id/ab/cdef.debug     the whole program, as it was linked
//   .build-id/ab/cdef           a link to that, for those who want the code
//   .build-id/ab/cdef.program   which program of its project it is

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROFILES_FLEET_SYMBOLSTORE_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROFILES_FLEET_SYMBOLSTORE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

namespace hotweave {

struct StoredBuild {
  /// \p BuildId is in lower-case hexadecimal. The files need not exist.
  StoredBuild(llvm::StringRef Store, llvm::StringRef BuildId);

  /// The label that keepInStore() was given; empty if there is none.
  std::string label() const;

  std::string Code, Symbols, LabelFile;
};

/// Copies the program at \p Path into \p Store. Several processes may do so at
/// once. Fails rather than replace other code that has the same build ID.
llvm::Error keepInStore(const std::string &Store, const std::string &Path,
                        llvm::StringRef Label);

} // namespace hotweave

#endif
