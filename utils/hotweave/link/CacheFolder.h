// The command's part of the link's cache, which passes/cache/LinkCache.h
// describes: the folders, and what happens before and after a link.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_LINK_CACHEFOLDER_H
#define HOTWEAVE_UTILS_HOTWEAVE_LINK_CACHEFOLDER_H

#include "profile/support/ScratchFolder.h"
#include "profile/support/Subprocess.h"

namespace hotweave {

/// The first of \p Options with which the cache cannot be used, if any.
std::optional<std::string> obstacleToCache(const Words &Options);

/// What changes the code of most modules. Links that differ in it have separate
/// stores, so that they do not evict each other's objects.
struct CacheKind {
  bool HasProbes = false;
  bool HasStaticCxx = false;
};

/// An instance is used for one link.
class CacheFolder {
public:
  /// Prunes every store in \p Folder, which the caller has locked. Then makes
  /// the store for \p Kind if need be, and the staging folder.
  llvm::Error open(llvm::StringRef Folder, CacheKind Kind);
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
