// Infers edge counts from plain samples.

#ifndef HOTWEAVE_LAYOUT_COUNTS_ESTIMATOR_H
#define HOTWEAVE_LAYOUT_COUNTS_ESTIMATOR_H

#include "profile/Profile.h"

namespace hotweave {

/// Estimates are finer than counts: this many make one recorded branch.
constexpr uint64_t EstimatesPerRecord = 10000;

/// Sets every estimate in \p Bound from its samples and edges together. A
/// profile without samples gets none.
void estimateCounts(Profile &Bound);

} // namespace hotweave

#endif
