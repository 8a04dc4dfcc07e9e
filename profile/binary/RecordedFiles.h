// An unbound recording: counts for every executable and library that ran, with
// no symbols. Each file is known by its build ID or, lacking one, by its code.

#ifndef HOTWEAVE_PROFILE_BINARY_RECORDEDFILES_H
#define HOTWEAVE_PROFILE_BINARY_RECORDEDFILES_H

#include "profile/binary/AddressProfile.h"
#include <deque>

namespace hotweave {

struct RecordedFile {
  /// The path as the recorded process saw it. A name in brackets stands for
  /// code that belongs to no file.
  std::string Path;
  /// Lower-case hexadecimal; empty if there is none.
  std::string BuildId;
  /// See hashCode. Zero if there is a build ID, or the code could not be read.
  uint64_t CodeHash = 0;
  /// The processor time spent in it, in a unit common to the recording.
  double Time = 0;
  /// How many of perf's samples reached it.
  uint64_t Samples = 0;
  /// Its bursts, coverage and agreement, once a recorder has judged them.
  RecordingSummary Summary;
  /// perf gives offsets into the file; the tracer gives link-time addresses.
  bool ByFileOffset = false;
  AddressProfile Counts;

  /// Compares build IDs, or else code hashes, or as a last resort file names.
  bool is(const Binary &File) const;
};

struct UnboundProfile {
  /// One binary may be here under several paths.
  std::deque<RecordedFile> Files;
  /// The events behind the samples.
  std::vector<std::string> Events;

  double totalTime() const;
};

/// \p File's part of the recording's processor time, from 0 to 1.
double timeShare(const UnboundProfile &Recorded, const Binary &File);

/// Why the recording has no counts for \p File; nothing if it has some.
std::optional<std::string> whyNotRecorded(const UnboundProfile &Recorded,
                                          const Binary &File);

/// Adds \p File's counts to \p Sum by symbol, with their events and bursts.
llvm::Expected<CodeFit> symbolize(const UnboundProfile &Recorded,
                                  const Binary &File, RawProfile &Sum);

struct TimeShare {
  llvm::StringRef Path;
  double Share = 0;
};

/// The shares of the time spent in files other than \p Except, largest first.
std::vector<TimeShare> timeByPath(const UnboundProfile &Recorded,
                                  llvm::ArrayRef<const Binary *> Except = {});

/// Compares build IDs, allowing for perf's habit of padding short ones with
/// zeros and truncating long ones.
bool hasBuildId(const Binary &File, llvm::StringRef Recorded);

/// The executable segments, without the ELF header, which `strip` alters.
std::vector<Segment> codeSegments(llvm::ArrayRef<Segment> All);

/// Identifies a file that has no build ID by the bytes of its codeSegments.
uint64_t hashCode(llvm::ArrayRef<Segment> All,
                  llvm::function_ref<llvm::ArrayRef<uint8_t>(Segment)> BytesOf);

} // namespace hotweave

#endif
