// A ThinLTO cache that outlives a change of profile.
//
// A file is used again only when all that went into it is known to be the same:
//
//   an optimised module   the host's settings, and the module's own contents
//   an object             the host's settings, LLVM's cache key, and the layout
//                         decisions, which are made again to compare
//
// lld never sees the store. Each link gets an empty staging folder as its
// ThinLTO cache, and before lld looks there, the plugin copies in the objects
// that still hold. What the link compiles is offered in that folder too, and
// enters the store only if the link succeeds. So nothing is ever invalidated,
// and a run may be killed at any point.
//
// A module has three places in the store: for its optimised bitcode, its object
// without a profile and its object with one. A new version replaces the old.

#ifndef HOTWEAVE_PASSES_CACHE_LINKCACHE_H
#define HOTWEAVE_PASSES_CACHE_LINKCACHE_H

#include "passes/cache/DecisionLog.h"
#include "profile/support/CacheFiles.h"

namespace llvm {
class Module;
} // namespace llvm

namespace hotweave {

class LinkCache {
public:
  /// \p Prefix starts each path in the store. Without \p Staging only modules
  /// are kept, and at once.
  static llvm::Expected<LinkCache> open(std::string Prefix,
                                        std::string Staging);

  /// Stages the objects that are right for \p Reader, which may be null, and
  /// removes the files that were made under other settings.
  llvm::Error stageObjects(const HwpReader *Reader,
                           const DecisionSettings &Layout) const;
  /// \p Path is where lld writes the object.
  llvm::Error keepObject(const llvm::Module &M, llvm::StringRef Path,
                         const DecisionLog &Log) const;

  std::optional<CacheFile> findModule(const llvm::Module &M) const;
  llvm::Error keepModule(const llvm::Module &M, llvm::StringRef Contents) const;

private:
  std::string pathOf(llvm::StringRef Kind, const llvm::Module &M) const;
  llvm::Error stage(llvm::StringRef Path, const HwpReader *Reader,
                    const DecisionSettings &Layout) const;

  std::string Prefix, Staging;
  /// Part of each file's name.
  std::string Settings;
};

} // namespace hotweave

#endif
