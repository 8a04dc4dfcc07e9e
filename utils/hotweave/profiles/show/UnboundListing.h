// What `hotweave show` says of an unbound recording: the files that ran.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROFILES_SHOW_UNBOUNDLISTING_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROFILES_SHOW_UNBOUNDLISTING_H

#include "profile/binary/RecordedFiles.h"

namespace hotweave {

/// Returns nothing if \p Path holds another format, or is a pipe, whose start
/// could not be read a second time.
llvm::Expected<std::optional<UnboundProfile>>
readIfUnbound(llvm::StringRef Path);

void listUnbound(const UnboundProfile &Recorded, bool AsJson);

} // namespace hotweave

#endif
