// Arithmetic on execution counts, which saturates instead of wrapping.

#ifndef HOTWEAVE_PROFILE_SUPPORT_COUNTS_H
#define HOTWEAVE_PROFILE_SUPPORT_COUNTS_H

#include <cstdint>
#include <limits>

namespace hotweave {

constexpr uint64_t MaxCount = std::numeric_limits<uint64_t>::max();

/// Adds to \p Total, stopping at MaxCount. Returns whether anything was lost.
inline bool addCount(uint64_t &Total, uint64_t Count) {
  bool Overflowed = __builtin_add_overflow(Total, Count, &Total);
  if (Overflowed)
    Total = MaxCount;
  return Overflowed;
}

/// The nearest count to \p Value; zero for a negative value or NaN.
inline uint64_t toCount(double Value) {
  if (Value >= static_cast<double>(MaxCount))
    return MaxCount;
  return Value >= 0.5 ? static_cast<uint64_t>(__builtin_round(Value)) : 0;
}

} // namespace hotweave

#endif
