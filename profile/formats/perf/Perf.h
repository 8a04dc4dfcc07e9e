// Reads the profiles that name places by address: perf.data, the text of
// `perf script`, and BOLT's pre-aggregated text.
//
// Each reader adds to Sum what lies in File and returns how many sound records
// the input held. It fails if they do not fit File. With a null File it only
// checks the syntax. Several threads may share one File.

#ifndef HOTWEAVE_PROFILE_FORMATS_PERF_PERF_H
#define HOTWEAVE_PROFILE_FORMATS_PERF_PERF_H

#include "profile/RawProfile.h"
#include "profile/binary/RecordedFiles.h"
#include "profile/formats/LineReader.h"

namespace hotweave {

/// These judge by the start of a file. Rule out fdata and YAML first.
bool looksLikePerfData(llvm::StringRef Head);
bool looksLikePreAggregated(llvm::StringRef Head);
bool looksLikePerfScript(llvm::StringRef Head);

llvm::Expected<uint64_t> readPreAggregated(LineReader &Lines,
                                           const Binary *File, RawProfile &Sum);

/// File's mappings are those with its build ID or, if they have none, its name.
llvm::Expected<uint64_t> readPerfScript(LineReader &Lines, const Binary *File,
                                        RawProfile &Sum);

/// Streams the regular file at \p Path through `perf script`.
llvm::Expected<uint64_t> readPerfData(llvm::StringRef Path, DamageLog &Damage,
                                      const Binary *File, RawProfile &Sum);

/// The same for every file that ran. A file whose build perf.data does not tell
/// has no build ID.
llvm::Expected<UnboundProfile> readPerfDataUnbound(llvm::StringRef Path,
                                                   DamageLog &Damage);

} // namespace hotweave

#endif
