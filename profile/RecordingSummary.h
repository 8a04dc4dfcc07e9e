// What a profile remembers of the recordings that were summed into it. Counts
// alone cannot say how far to trust it: one burst through a loop adds thousands
// of them, and a merge may multiply them by any weight.

#ifndef HOTWEAVE_PROFILE_RECORDINGSUMMARY_H
#define HOTWEAVE_PROFILE_RECORDINGSUMMARY_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <array>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace hotweave {

/// Where an executable's processes spend their time. Files store this order.
enum TimeKind {
  OwnTime,
  AllocatorTime,
  CxxLibraryTime,
  OtherLibraryTime,
  PageFaultTime,
  TimeKindCount
};

struct RecordingSummary {
  /// The scale of Coverage, Agreement and Time.
  static constexpr uint64_t Whole = 1000000;
  using TimeByKind = std::array<uint64_t, TimeKindCount>;

  /// These are explained in profile/record/Quality.h.
  uint64_t Bursts = 0, Coverage = 0, Agreement = 0;
  /// The sum of its counts, as recorded.
  uint64_t Counts = 0;
  /// How many times the profile holds those counts. Merging a recording twice
  /// raises this, so that it is not mistaken for two independent recordings.
  uint64_t Weight = 1;
  /// All zero if the recording does not show it. The share of page faults alone
  /// is zero if they could not be put down to this program.
  TimeByKind Time = {};

  bool showsTime() const { return Time != TimeByKind(); }
  auto key() const {
    return std::tie(Bursts, Coverage, Agreement, Counts, Time);
  }

  /// Spells all fields but Weight as the name of a place outside every symbol.
  /// fdata stores it so: BOLT ignores such a record, and merge-fdata sums it.
  std::string toPlaceName() const;
  static std::optional<RecordingSummary> fromPlaceName(llvm::StringRef Name);
};

/// Adds \p More, times \p Weight, to \p Sum, which stays sorted and distinct.
void addRecordings(std::vector<RecordingSummary> &Sum,
                   llvm::ArrayRef<RecordingSummary> More, uint64_t Weight = 1);

} // namespace hotweave

#endif
