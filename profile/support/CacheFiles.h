// The files of the link's cache, which passes/cache/LinkCache.h describes. The
// plugin offers them during a link, and the command accepts them after it.

#ifndef HOTWEAVE_PROFILE_SUPPORT_CACHEFILES_H
#define HOTWEAVE_PROFILE_SUPPORT_CACHEFILES_H

#include "profile/support/Cursor.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"
#include <optional>

namespace hotweave {

constexpr llvm::StringLiteral CacheFileSuffix = ".kept";

/// XXH3-128, in hexadecimal.
std::string contentHash(llvm::StringRef Bytes);

/// A file that begins with the checksum of its contents.
struct CacheFile {
  /// Nothing if it is missing or damaged.
  static std::optional<CacheFile> read(const llvm::Twine &Path);
  static llvm::Error write(llvm::StringRef Path, llvm::StringRef Contents);

  std::unique_ptr<llvm::MemoryBuffer> Buffer;
  llvm::StringRef Contents;
};

/// Asks for a cache file called \p Name that holds \p Contents. If
/// \p Attachment names a file in \p Staging, its bytes are appended when the
/// offer is accepted, so it need not exist yet.
llvm::Error offerCacheFile(llvm::StringRef Staging, llvm::StringRef Name,
                           llvm::StringRef Contents,
                           llvm::StringRef Attachment = "");

/// Writes into \p Store all that was offered in \p Staging.
llvm::Error acceptCacheFiles(llvm::StringRef Staging, llvm::StringRef Store);

/// The paths in \p Folder, sorted.
llvm::Expected<std::vector<std::string>> listFolder(llvm::StringRef Folder);

} // namespace hotweave

#endif
