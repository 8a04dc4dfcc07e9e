// A ThinLTO cache that outlives a change of profile.
//
// A file is used again only when all that went into it is known to be the same:
//
//   an optimised module   the host's settings, and the module's own contents
//   an object             the host's settings, LLVM's cache key, the layout
//                         decisions, which are made again to compare, and the
//                         guide, unless neither guide touches the module
//
// These files live in a folder called the store, which lld never sees. Each
// link gets an empty staging folder as its ThinLTO cache. Before lld looks
// there, the plugin copies in the objects that are still valid. New files are
// written to the staging folder too, which is called offering them, and the
// command moves them to the store only if the link succeeds. So the store never
// holds a wrong file, and a run may be killed at any point.
//
// The store holds up to three files for a module: its optimised bitcode, its
// object without a profile and its object with one. A module that a guide
// touches has three more. A new version replaces the old.
//
// A distributed job is not told LLVM's key for its object. It leaves its log in
// a slot of the staging folder. Once lld has put the object in its cache, under
// the key, the link recognises the object by its contents and makes the offer.

#ifndef HOTWEAVE_PASSES_CACHE_LINKCACHE_H
#define HOTWEAVE_PASSES_CACHE_LINKCACHE_H

#include "passes/cache/DecisionLog.h"
#include "passes/host/Session.h"
#include "profile/support/CacheFiles.h"
#include "profile/support/Subprocess.h"
#include "llvm/ADT/StringMap.h"

namespace llvm {
class Module;
} // namespace llvm

namespace hotweave {

class LinkCache {
public:
  /// Every path in the store starts with \p Prefix. If \p Staging is empty,
  /// only optimised modules are kept, and they go straight into the store.
  /// \p GuideDigest is empty if there is no guide.
  static llvm::Expected<LinkCache> open(std::string Prefix, std::string Staging,
                                        std::string GuideDigest);
  /// The same in a distributed job, with its link's settings().
  static LinkCache forJob(std::string Prefix, std::string Staging,
                          std::string GuideDigest, std::string Settings,
                          std::string Slot);
  const std::string &settings() const { return Settings; }

  /// Copies to the staging folder the objects that are right for the session's
  /// profile and guide. Removes the files that were made under other settings.
  llvm::Error stageObjects(const Session &Shared) const;
  /// Offers the object that lld is writing to \p Path.
  llvm::Error keepObject(const llvm::Module &M, llvm::StringRef Path,
                         const DecisionLog &Log) const;

  /// Each job's slot, by the hash of its object.
  using JobObjects = llvm::StringMap<std::string>;
  /// Call this before lld takes the \p Objects. A job's slot is its position.
  JobObjects identifyJobObjects(const Words &Objects) const;
  /// Offers those objects, once lld has them.
  llvm::Error keepJobObjects(const JobObjects &Made) const;

  std::optional<CacheFile> findModule(const llvm::Module &M) const;
  llvm::Error keepModule(const llvm::Module &M, llvm::StringRef Contents) const;

private:
  std::string pathOf(llvm::StringRef Kind, const llvm::Module &M) const;
  std::string slotPath(llvm::StringRef Name) const;
  llvm::Error offerObject(llvm::StringRef Name, llvm::StringRef Key,
                          llvm::StringRef Conditions) const;
  /// The objects in lld's cache, as pairs of a hash and a key.
  std::vector<std::pair<std::string, std::string>> stagedObjects() const;
  llvm::Error stage(llvm::StringRef Path, const HwpReader *Reader,
                    const Session &Shared) const;

  std::string Prefix, Staging, GuideDigest;
  /// The hash of the host's settings, which is part of each file's name.
  std::string Settings;
  /// Empty unless this is a distributed job.
  std::string Slot;
};

} // namespace hotweave

#endif
