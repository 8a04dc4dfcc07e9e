// How often each block of the unoptimised program ran, wherever its copies are.

#ifndef HOTWEAVE_LAYOUT_PROBECOUNTS_H
#define HOTWEAVE_LAYOUT_PROBECOUNTS_H

#include "profile/Profile.h"
#include "llvm/ADT/StringSet.h"
#include <map>
#include <unordered_map>

namespace hotweave {

class ProbeCounts {
public:
  /// By Probe::Block. One that the optimiser removed everywhere is missing.
  using Blocks = std::map<uint64_t, uint64_t>;

  /// Scales the counts to one total, whatever the length of the recording.
  explicit ProbeCounts(const Profile &Bound);

  /// Null unless this version of the function ran.
  const Blocks *find(uint64_t Key) const;
  /// Whether a function with probes ran from the file at \p SourcePath.
  bool ranIn(llvm::StringRef SourcePath) const;
  const std::unordered_map<uint64_t, Blocks> &all() const { return ByKey; }

private:
  std::unordered_map<uint64_t, Blocks> ByKey;
  llvm::StringSet<> Files;
};

} // namespace hotweave

#endif
