// The weighted branches of one binary's bursts.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_TALLY_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_TALLY_H

#include "profile/record/Recording.h"
#include "llvm/ADT/DenseMap.h"
#include <deque>

namespace hotweave {

class Tally {
public:
  enum Kind { Jump, Return, Run, Kinds };

  /// Odd and even bursts are kept apart, to judge the result by.
  struct Entry {
    std::array<double, 2> Weights = {};
    uint64_t Sightings = 0;
    uint64_t LastBurst = 0;
  };

  /// The addresses are as AddressProfile takes them. The entry never moves.
  Entry &at(Kind What, uint64_t From, uint64_t To) {
    Entry *&Found = Entries[What][{From + KeyShift, To + KeyShift}];
    if (!Found)
      Found = &Storage.emplace_back();
    return *Found;
  }

  /// Counts are scaled so that a sighting of average weight is 1.
  llvm::Expected<RecordedBinary> finish(const Binary &File) const;

  /// The bursts that reached this binary.
  EffectiveCount Bursts;

private:
  /// Keeps AddressProfile's markers clear of DenseMap's.
  static constexpr uint64_t KeyShift = 2;

  llvm::DenseMap<std::pair<uint64_t, uint64_t>, Entry *> Entries[Kinds];
  std::deque<Entry> Storage;
};

} // namespace hotweave

#endif
