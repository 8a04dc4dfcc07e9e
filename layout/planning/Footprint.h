// How often the processor fetches from each cache line of a program's code.

#ifndef HOTWEAVE_LAYOUT_PLANNING_FOOTPRINT_H
#define HOTWEAVE_LAYOUT_PLANNING_FOOTPRINT_H

#include <cstdint>
#include <map>

namespace hotweave {

class Footprint {
public:
  static constexpr uint64_t LineBytes = 64, PageBytes = 4096;
  /// A damaged profile can give a block any size, so sizes are capped at this.
  static constexpr uint64_t LargestBlock = 1 << 20;

  /// A line is fetched as often as its hottest block runs.
  void add(uint64_t Address, uint64_t Size, uint64_t Count);

  /// The fewest aligned units of that size that serve 99% of all fetches.
  uint64_t unitsToCover(uint64_t UnitBytes) const;

  /// Fetches by line number.
  const std::map<uint64_t, double> &lines() const { return Fetches; }

private:
  std::map<uint64_t, double> Fetches;
};

} // namespace hotweave

#endif
