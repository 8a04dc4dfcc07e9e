// What `hotweave show` says of an unbound recording: the files that ran.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROFILES_SHOW_UNBOUNDLISTING_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROFILES_SHOW_UNBOUNDLISTING_H

#include "llvm/Support/Error.h"

namespace hotweave {

/// False for a pipe, whose start can be read only once.
bool isUnboundFile(llvm::StringRef Path);

llvm::Error listUnbound(llvm::StringRef Path, bool AsJson);

} // namespace hotweave

#endif
