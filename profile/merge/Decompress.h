// Reads gzip and zstd inputs as streams.

#ifndef HOTWEAVE_PROFILE_MERGE_DECOMPRESS_H
#define HOTWEAVE_PROFILE_MERGE_DECOMPRESS_H

#include "profile/support/InputStream.h"

namespace hotweave {

/// An input may expand to this size, plus MaxExpansion times its own.
constexpr uint64_t FreeExpandedSize = uint64_t(64) << 20;
constexpr uint64_t MaxExpansion = 200;

/// Opens \p Path, and expands its contents if they are in gzip or zstd format.
/// Corrupt data is an error of the stream; data that merely stops is not.
llvm::Expected<std::unique_ptr<InputStream>>
openDecompressed(llvm::StringRef Path);

} // namespace hotweave

#endif
