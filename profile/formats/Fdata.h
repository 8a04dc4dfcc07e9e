// Reads and writes fdata, BOLT's text format of one record a line.

#ifndef HOTWEAVE_PROFILE_FORMATS_FDATA_H
#define HOTWEAVE_PROFILE_FORMATS_FDATA_H

#include "profile/RawProfile.h"
#include "llvm/Support/Error.h"

namespace hotweave {

class BranchCache;
class LineReader;

/// llvm-bolt reads counts as signed, so writeFdata stops at this one.
constexpr uint64_t MaxFdataCount = INT64_MAX;

/// Judges by the first line, even if that is cut off.
bool looksLikeFdata(llvm::StringRef Start);

/// Whether a `no_lbr` header can hold \p Event.
bool isEventName(llvm::StringRef Event);

/// What one fdata file held.
struct FdataSummary {
  uint64_t Branches = 0, Samples = 0, Accesses = 0;
  /// Sorted and distinct.
  std::vector<std::string> Events;
  bool Bolted = false;

  bool empty() const { return Branches + Samples + Accesses == 0; }
};

/// Adds every sound record to \p Sum and logs the damaged lines. The headers
/// count only if records follow them. Branches go through \p Cache, a cache of
/// Sum, if there is one.
llvm::Expected<FdataSummary> readFdata(LineReader &Lines, RawProfile &Sum,
                                       BranchCache *Cache = nullptr);

/// Strict: any damage, or a file with no record, is an error that names the
/// file and the first such line.
llvm::Expected<RawProfile> readFdataFile(llvm::StringRef Path);

/// Writes the records sorted. Fails, before writing, on a profile that is empty
/// or has both branches and samples; also fails on a name with a control byte.
llvm::Error writeFdata(const RawProfile &Raw, llvm::raw_ostream &Out);

} // namespace hotweave

#endif
