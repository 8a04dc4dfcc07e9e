// Reads one recording whose files are known by their build IDs.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROFILES_FLEET_RECORDINGFILE_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROFILES_FLEET_RECORDINGFILE_H

#include "profile/binary/RecordedFiles.h"
#include "profile/formats/DamageLog.h"

namespace hotweave {

/// Reads an unbound recording or perf.data, compressed or not. An error names
/// the file. \p Damage gets the faults that leave the rest usable.
llvm::Expected<UnboundProfile> readRecordingFile(const std::string &Path,
                                                 DamageLog &Damage);

} // namespace hotweave

#endif
