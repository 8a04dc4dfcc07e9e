// Memoises the fdata parser: a line is counted without being parsed, once a
// line with the same two places has been. Profiles of one program mostly repeat
// each other's places, so this is what nearly every line of a large merge
// costs: one hash and one probe.

#ifndef HOTWEAVE_PROFILE_FORMATS_BRANCHCACHE_H
#define HOTWEAVE_PROFILE_FORMATS_BRANCHCACHE_H

#include "profile/RawProfile.h"
#include "profile/formats/LineReader.h"
#include "llvm/Support/xxhash.h"
#include <optional>

namespace hotweave {

class BranchCache {
public:
  explicit BranchCache(RawProfile &Sum) : Sum(Sum) {}

  /// Counts \p Line if its places are cached and two plain numbers follow.
  bool tryAdd(llvm::StringRef Line);
  /// Does the same for the lines that open \p Text, up to the first unknown
  /// one. It is quicker, since it prefetches a batch of slots at a time.
  LineSpan addKnownLines(llvm::StringRef Text);
  /// Adds and caches \p Record, parsed from the line that tryAdd last missed.
  void add(const BranchRecord &Record);
  /// Moves the counts to the profile, which is incomplete until then, and
  /// forgets every line.
  void flush();

private:
  /// The places' text is known by its 128-bit hash alone: among a billion
  /// texts, two collide with a chance below one in 10^20.
  struct alignas(32) Slot {
    llvm::XXH128_hash_t Places{};
    uint64_t Mispredictions = 0, Count = 0;

    bool isFree() const { return (Places.low64 | Places.high64) == 0; }
  };

  static bool split(llvm::StringRef Line, Slot &Parts);
  bool addIfKnown(const Slot &Parts);
  size_t find(llvm::XXH128_hash_t Places) const;
  void grow();

  RawProfile &Sum;
  std::vector<Slot> Slots = std::vector<Slot>(1);
  /// Each slot's record in Sum. These are stored apart from the slots, so that
  /// a slot fills exactly half a cache line.
  std::vector<RawProfile::BranchId> Records;
  size_t Used = 0;
  std::optional<llvm::XXH128_hash_t> Missed;
};

} // namespace hotweave

#endif
