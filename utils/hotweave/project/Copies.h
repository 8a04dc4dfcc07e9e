// The files in which a build has left what it linked. It may have moved, copied
// or stripped the output, or set its debug information apart. They are known by
// their build ID, and a new link's result is given the same treatment.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_COPIES_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_COPIES_H

#include "utils/hotweave/project/BuildState.h"
#include "llvm/Support/FileSystem.h"

namespace hotweave {

struct Copy {
  enum Kind {
    /// The same but for sections that are not loaded.
    Runnable,
    /// Made by `objcopy --only-keep-debug`.
    DebugFile,
    /// Changed in a way that cannot be repeated, such as a new run path.
    Edited,
  };

  /// Writes to \p To what this file would be, had \p Linked been linked.
  llvm::Error derive(const BuildState &State, const std::string &Linked,
                     const std::string &To) const;

  std::string Path;
  Kind Type = Runnable;
  llvm::sys::fs::perms Access = llvm::sys::fs::no_perms;
  /// What llvm-objcopy needs to make it; empty for an exact copy.
  Words Treatment;
};

/// Empty unless \p Path is an executable or shared library with a build ID.
std::string buildIdOf(const std::string &Path);

/// Those of \p Candidates that were made from \p Linked. Debug files come
/// first, since the others hold their checksums.
llvm::Expected<std::vector<Copy>> findCopies(const std::string &Linked,
                                             const Words &Candidates);

} // namespace hotweave

#endif
