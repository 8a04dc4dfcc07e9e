// Recognises the files that people give by mistake in place of a profile.

#ifndef HOTWEAVE_PROFILE_FORMATS_FOREIGNFILE_H
#define HOTWEAVE_PROFILE_FORMATS_FOREIGNFILE_H

#include "llvm/ADT/StringRef.h"

namespace hotweave {

/// Whether a file that begins with \p Start is compressed with gzip, or zstd.
bool isGzip(llvm::StringRef Start);
bool isZstd(llvm::StringRef Start);

/// Why a file that begins with \p Start cannot be a profile; empty if it can.
llvm::StringRef explainForeignFile(llvm::StringRef Start);

} // namespace hotweave

#endif
