// Lets one run at a time work on an output.
//
// Unlike LLVM's record locks, flock() is shared with child processes. After a
// kill it therefore lasts until the linker has ended and the files are put
// back.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_LINK_OUTPUTLOCK_H
#define HOTWEAVE_UTILS_HOTWEAVE_LINK_OUTPUTLOCK_H

#include "llvm/Support/Error.h"

namespace hotweave {

class OutputLock {
public:
  OutputLock() = default;
  OutputLock(const OutputLock &) = delete;
  ~OutputLock();

  /// Locks the file \p Path. If another run has it, this says so and waits, or
  /// fails if that run started this one and so would never end.
  llvm::Error take(const std::string &Path, llvm::StringRef Output);

  /// Whether any run has locked the file \p Path.
  static bool isHeld(const std::string &Path);
  /// Whether a run that started this one has locked the file \p Path.
  static bool isHeldAbove(const std::string &Path);

  int descriptor() const { return File; }

private:
  int File = -1;
  /// The lock's entry in HOTWEAVE_LOCKS, once it is held.
  std::string Name;
};

} // namespace hotweave

#endif
