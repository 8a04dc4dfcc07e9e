// Writes the briefs of a link's jobs, once the thin link has written their
// indexes.

#ifndef HOTWEAVE_PASSES_DISTRIBUTED_BRIEFER_H
#define HOTWEAVE_PASSES_DISTRIBUTED_BRIEFER_H

#include "passes/cache/LinkCache.h"
#include "passes/distributed/Brief.h"
#include "passes/guide/Preemption.h"
#include "passes/host/Session.h"

namespace hotweave {

/// What the passes would know if they ran inside the linker.
struct LinkKnowledge {
  const Session &Shared;
  const Preemption &Exports;
  /// May be null.
  const LinkCache *Cache;
  FileHashes Hashes;
};

struct BriefedJob {
  std::string IndexPath;
  /// The module's path in the indexes, and its name in a link without jobs.
  std::string ModulePath, ModuleName;
  /// Set by briefJobs(): the IR instructions that it has, imports included.
  uint64_t Size = 0;
};

/// The files of a link, after its thin link.
struct ThinLinkFiles {
  std::vector<BriefedJob> Jobs;
  /// The indexes of the modules that need no job, since lld's cache has them.
  Words OtherIndexes;
  /// The bitcode of the jobs' modules and of those that they import from, by
  /// their paths in the indexes.
  llvm::StringMap<llvm::MemoryBufferRef> Modules;
  /// If not empty, the paths where the jobs are to find those modules instead.
  llvm::StringMap<std::string> NewPaths;
};

/// Appends a brief to each job's index. Its slot in the cache is its position.
llvm::Error briefJobs(const LinkKnowledge &Link, ThinLinkFiles &Files);

} // namespace hotweave

#endif
