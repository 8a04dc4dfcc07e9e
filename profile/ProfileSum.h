// Sums bound profiles. Neither the order nor the grouping of the inputs changes
// a byte of the result.

#ifndef HOTWEAVE_PROFILE_PROFILESUM_H
#define HOTWEAVE_PROFILE_PROFILESUM_H

#include "profile/Profile.h"
#include <map>

namespace hotweave {

/// Sorts everything as Profile.h states, and folds what occurs twice: blocks of
/// one ID, edges, calls, samples, and functions of one name and graph. Returns
/// whether a count saturated.
bool canonicalize(Profile &Bound);

struct MergedProfile {
  /// Canonical, and without estimates.
  Profile Sum;
  /// Whether a count stopped at MaxCount.
  bool Saturated = false;
  /// Names that Sum holds more than once, because their graphs differ. Sorted.
  std::vector<FunctionName> Conflicts;
};

/// Takes one input at a time, so that only the sum stays in memory.
class ProfileMerger {
public:
  /// Adds \p Input with each of its counts multiplied by \p Weight.
  void add(Profile Input, uint64_t Weight = 1);
  /// Hands over the sum and starts afresh.
  MergedProfile finish();

private:
  friend bool canonicalize(Profile &Bound);
  void absorb(Profile Input);

  MergedProfile Result;
  /// By name and graph hash.
  std::map<std::pair<FunctionName, uint64_t>, FunctionProfile> Functions;
};

} // namespace hotweave

#endif
