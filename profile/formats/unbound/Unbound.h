// Reads and writes what `record --unbound` stores; see
// docs/tasks/servers.md.

#ifndef HOTWEAVE_PROFILE_FORMATS_UNBOUND_UNBOUND_H
#define HOTWEAVE_PROFILE_FORMATS_UNBOUND_UNBOUND_H

#include "profile/binary/RecordedFiles.h"
#include "profile/formats/LineReader.h"

namespace hotweave {

bool looksLikeUnbound(llvm::StringRef Head);

/// The file has a checksum, so any damage is an error. Several recordings may
/// follow one another.
llvm::Expected<UnboundProfile> readUnbound(LineReader &Lines);

void writeUnbound(const UnboundProfile &Recorded, llvm::raw_ostream &Out);

} // namespace hotweave

#endif
