// A raw profile: counts named by symbol and byte offset in one binary.

#ifndef HOTWEAVE_PROFILE_RAWPROFILE_H
#define HOTWEAVE_PROFILE_RAWPROFILE_H

#include "profile/RecordingSummary.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace hotweave {

/// A place as fdata names it, with escapes removed.
struct Place {
  /// False for a place outside every symbol.
  bool InSymbol = false;
  llvm::StringRef Name = "[unknown]";
  uint64_t Offset = 0;
};

struct BranchRecord {
  Place From, To;
  uint64_t Mispredictions = 0;
  uint64_t Count = 0;
};

struct SampleRecord {
  Place At;
  uint64_t Count = 0;
};

/// An instruction's accesses to one data address.
struct MemoryRecord {
  Place Instruction, Data;
  uint64_t Count = 0;
};

/// Sums records by place. It copies the names of added records, and returned
/// records point into those copies. It can hold both branches and samples,
/// although only `.hwp` can store the two together.
class RawProfile {
public:
  RawProfile();
  RawProfile(RawProfile &&) noexcept;
  RawProfile &operator=(RawProfile &&) noexcept;
  ~RawProfile();

  /// Names a branch record for as long as the profile lasts.
  enum BranchId : uint32_t {};
  BranchId add(const BranchRecord &Record);
  void addTo(BranchId Id, uint64_t Mispredictions, uint64_t Count);
  void add(const SampleRecord &Record);
  void add(const MemoryRecord &Record);
  /// Adds another profile's events, and its counts times \p Weight.
  void add(const RawProfile &Other, uint64_t Weight = 1);
  /// Keeps Events sorted and distinct.
  void addEvent(llvm::StringRef Event);

  /// Sorted by place.
  std::vector<BranchRecord> branches() const;
  std::vector<SampleRecord> samples() const;
  /// The same order, without a copy of every record.
  void forEachBranch(llvm::function_ref<void(const BranchRecord &)>) const;
  void forEachSample(llvm::function_ref<void(const SampleRecord &)>) const;
  void forEachAccess(llvm::function_ref<void(const MemoryRecord &)>) const;

  bool empty() const;
  bool hasBranches() const;
  bool hasSamples() const;
  /// The number of distinct records.
  size_t size() const;
  /// The number of records that hold a count above \p Limit.
  size_t countAbove(uint64_t Limit) const;

  /// The events behind the samples, as perf names them.
  std::vector<std::string> Events;
  /// Recorded on BOLT's output and translated back (`boltedcollection`).
  bool Bolted = false;
  /// Empty unless Hotweave recorded it. See addRecordings.
  std::vector<RecordingSummary> Recordings;

private:
  struct Tables;
  std::unique_ptr<Tables> Data;
};

} // namespace hotweave

#endif
