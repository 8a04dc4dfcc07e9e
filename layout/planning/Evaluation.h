// Judges a layout under exact counts, without linking or timing anything.

#ifndef HOTWEAVE_LAYOUT_PLANNING_EVALUATION_H
#define HOTWEAVE_LAYOUT_PLANNING_EVALUATION_H

#include "profile/Profile.h"

namespace hotweave {

struct LayoutCost {
  double TakenBranches = 0;
  /// The same, using the square root of each count, so that a few tight loops
  /// do not hide the bulk of the code.
  double DampedTakenBranches = 0;
  /// The bytes of the ordered functions' hot parts.
  uint64_t HotBytes = 0;
  /// The fewest 64-byte lines and 4 KiB pages that serve 99% of all fetches.
  uint64_t CacheLines = 0;
  uint64_t Pages = 0;
};

/// The cost, under \p Reference's counts, of the layout made from \p Judged.
/// Functions that it lacks keep the compiler's order, each on a new page.
LayoutCost evaluateLayout(const Profile &Judged, const Profile &Reference);

} // namespace hotweave

#endif
