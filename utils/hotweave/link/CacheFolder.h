// The command's part of the link's cache, which passes/cache/LinkCache.h
// describes: the folders, and what happens before and after a link.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_LINK_CACHEFOLDER_H
#define HOTWEAVE_UTILS_HOTWEAVE_LINK_CACHEFOLDER_H

#include "profile/support/ScratchFolder.h"
#include "profile/support/Subprocess.h"

namespace hotweave {

/// The first of \p Options with which the cache cannot be used, if any.
std::optional<std::string> obstacleToCache(const Words &Options);

/// An instance is used for one link.
class CacheFolder {
public:
  /// Makes the store if need be, prunes it, and makes the staging folder.
  llvm::Error open(llvm::StringRef Path);
  /// Stores what the link compiled. Call this only if it succeeded.
  llvm::Error accept() const;
  /// Empties the store. Returns whether it held anything for the link to use.
  llvm::Expected<bool> discard() const;

  const std::string &store() const { return Store; }
  const std::string &staging() const { return Staging.path(); }

private:
  std::string Store;
  ScratchFolder Staging;
};

} // namespace hotweave

#endif
