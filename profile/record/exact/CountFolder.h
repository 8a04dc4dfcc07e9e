// The folder in which the processes of counting builds keep their counters.
// profile/counting/CountFiles.h describes its files.

#ifndef HOTWEAVE_PROFILE_RECORD_EXACT_COUNTFOLDER_H
#define HOTWEAVE_PROFILE_RECORD_EXACT_COUNTFOLDER_H

#include "profile/binding/CountBinder.h"
#include "profile/support/ScratchFolder.h"

namespace hotweave {

/// Where one binary's counts lie, in its memory and in the folder.
struct CountLayout {
  /// Fails if \p File is no counting build, or could not share its counters.
  static llvm::Expected<CountLayout> of(const Binary &File);

  /// What the names of its files start with, with its build ID and without.
  std::array<std::string, 2> Prefixes;
  uint64_t TargetsAddress = 0, CountersAddress = 0, CounterBytes = 0;
};

class CountFolder {
public:
  llvm::Error create();
  /// An absolute path.
  const std::string &path() const { return Path; }

  /// Sums the files of one binary. The result has no counters if there is none.
  llvm::Expected<RunCounts> read(const CountLayout &Layout) const;

private:
  ScratchFolder Parent;
  std::string Path;
};

} // namespace hotweave

#endif
