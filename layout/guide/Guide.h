// A profile as the optimiser needs it: how often each block of the unoptimised
// program ran, wherever its copies are.

#ifndef HOTWEAVE_LAYOUT_GUIDE_GUIDE_H
#define HOTWEAVE_LAYOUT_GUIDE_GUIDE_H

#include "profile/Profile.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"
#include <map>

namespace hotweave {

class Guide {
public:
  /// By Probe::Block. One that the optimiser removed everywhere is missing.
  using Counts = std::map<uint64_t, uint64_t>;

  /// Scales the counts to one total, whatever the length of the recording.
  /// Fails if no probe ran.
  static llvm::Expected<Guide> from(const Profile &Bound);

  /// By Probe::Function; only those that ran.
  const std::map<uint64_t, Counts> &functions() const { return Functions; }
  /// Whether a function with probes ran from the file at \p SourcePath.
  bool ranIn(llvm::StringRef SourcePath) const;
  /// Equal for guides with the same counts.
  uint64_t hash() const { return Hash; }

private:
  std::map<uint64_t, Counts> Functions;
  llvm::StringSet<> Files;
  uint64_t Hash = 0;
};

} // namespace hotweave

#endif
