// How hot a chain of blocks is: executions for each byte.

#ifndef HOTWEAVE_LAYOUT_SEARCH_DENSITY_H
#define HOTWEAVE_LAYOUT_SEARCH_DENSITY_H

#include <algorithm>
#include <cstdint>
#include <optional>

namespace hotweave {

/// Always between 2^-64 and 2^64, so a ratio of two is finite and positive too.
/// It can be made only from integers, which leaves no way in for zero, infinity
/// or NaN.
class Density {
public:
  /// Code that never ran has no density. Empty code counts as one byte.
  static std::optional<Density> of(uint64_t Count, uint64_t Bytes) {
    if (Count == 0)
      return std::nullopt;
    return Density(static_cast<double>(Count) /
                   static_cast<double>(std::max<uint64_t>(Bytes, 1)));
  }

  double value() const { return Value; }

  /// The greater of the two over the lesser: at least 1.
  double ratioTo(Density Other) const {
    return std::max(Value, Other.Value) / std::min(Value, Other.Value);
  }

  bool operator<(Density Other) const { return Value < Other.Value; }
  bool operator==(Density Other) const { return Value == Other.Value; }

private:
  explicit Density(double Value) : Value(Value) {}

  double Value;
};

} // namespace hotweave

#endif
