// Turns the counters of a counting build into a profile.

#ifndef HOTWEAVE_PROFILE_BINDING_COUNTBINDER_H
#define HOTWEAVE_PROFILE_BINDING_COUNTBINDER_H

#include "profile/binding/BlockMap.h"
#include <map>

namespace hotweave {

/// The sum of what all processes counted. Addresses are link-time addresses.
struct RunCounts {
  uint64_t CountersAddress = 0;
  std::vector<uint64_t> Counters;
  /// By the target, and by an address shortly before the indirect call.
  using Targets = std::map<uint64_t, uint64_t>;
  std::map<uint64_t, Targets> IndirectCalls;
};

struct CountBinding {
  Profile Bound;
  /// Whether the counts contradict each other so much that threads must have
  /// lost each other's increments.
  bool ShowsRaces = false;
};

llvm::Expected<CountBinding>
bindCounts(const RunCounts &Counts, const Binary &File, const BlockMap &Map);

} // namespace hotweave

#endif
