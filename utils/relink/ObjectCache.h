// A ThinLTO cache that outlives a change of profile.
//
// lld's key covers a module's code. Were the profile in it too, a new one would
// miss everywhere. So the plugin always reads the cache's own copy, and before
// that changes, the objects which depend on the change are removed.

#ifndef HOTWEAVE_UTILS_RELINK_OBJECTCACHE_H
#define HOTWEAVE_UTILS_RELINK_OBJECTCACHE_H

#include "profile/Profile.h"
#include "profile/support/Subprocess.h"
#include "utils/relink/LinkFlags.h"

namespace hotweave {

class ObjectCache {
public:
  explicit ObjectCache(std::string Folder) : Folder(std::move(Folder)) {}

  /// The word of \p LinkerJob that rules a cache out, if any.
  static std::optional<std::string> obstacleIn(const Words &LinkerJob);

  /// Leaves only objects that are right for \p LinkerJob with \p Next.
  /// Interrupted at any point, it leaves only objects right for profilePath().
  llvm::Error switchTo(const Profile &Next, const Words &LinkerJob) const;

  std::string profilePath() const { return Folder + "/profile.hwp"; }
  Words clangFlags(const FlagRequest &Request) const;

private:
  llvm::Error clearUnlessMadeBy(const Words &LinkerJob) const;
  llvm::Error evictFor(const Profile &Next) const;

  std::string Folder;
};

} // namespace hotweave

#endif
