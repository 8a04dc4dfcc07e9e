// A median with an interval that assumes nothing of the distribution.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_MEASURE_INTERVAL_H
#define HOTWEAVE_UTILS_HOTWEAVE_MEASURE_INTERVAL_H

#include <algorithm>
#include <cmath>
#include <vector>

namespace hotweave {

/// With fewer rounds, even the full range of the values holds the true median
/// less than 95% of the time. With more rounds, the sign test's smallest
/// probabilities underflow a double.
constexpr unsigned MinRounds = 6, MaxRounds = 1000;

struct Interval {
  double Median, Low, High;
};

/// The narrowest pair of values, equally far from either end, that holds the
/// true median with a chance of at least 95%.
inline Interval medianOf(std::vector<double> Values) {
  std::sort(Values.begin(), Values.end());
  size_t Count = Values.size(), Dropped = 0;
  double Exactly = std::ldexp(1.0, -int(Count)), AtMost = Exactly;
  for (;; ++Dropped) {
    Exactly *= double(Count - Dropped) / double(Dropped + 1);
    AtMost += Exactly;
    if (AtMost > 0.025)
      break;
  }
  return {(Values[(Count - 1) / 2] + Values[Count / 2]) / 2, Values[Dropped],
          Values[Count - 1 - Dropped]};
}

} // namespace hotweave

#endif
