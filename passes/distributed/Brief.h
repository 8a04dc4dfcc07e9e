// What a distributed ThinLTO link tells one of its jobs.
//
// The thin link writes an index for each module, and a job, which is a stock
// `clang -fthinlto-index=`, compiles the module by it. The index leaves out
// much that the passes know when they run inside the linker. So the plugin in
// the linker appends a brief to each index, which then reaches the job by
// whatever way the index does.
//
//   In the linker   DistributedLink.h   when the briefs are written
//                   Briefer.h           what goes into them
//                   JobList.h           the jobs of `--thinlto-distributor`
//   In the job      JobMachine.h        how the IR passes get into clang

#ifndef HOTWEAVE_PASSES_DISTRIBUTED_BRIEF_H
#define HOTWEAVE_PASSES_DISTRIBUTED_BRIEF_H

#include "llvm/Support/Error.h"
#include <optional>
#include <string>
#include <vector>

namespace hotweave {

/// The hashes that `hotweave flags` gave a host's files. Each is empty if the
/// host has no such file.
struct FileHashes {
  std::string Guide, Profile;
};

struct Brief {
  /// What a link without jobs would call the module.
  std::string ModuleName;
  /// The sorted GUIDs of those of the job's declarations that another module
  /// defines, and that nothing can preempt. LLVM calls them `dso_local`.
  std::vector<uint64_t> LocalSymbols;
  /// See Preemption::encode.
  std::string Exports;
  /// The files that the next two fields are parts of.
  FileHashes Hashes;
  /// See GuideParts and ProfileParts.
  std::string GuidePart, ProfilePart;
  /// See LinkCache::forJob. Empty if the link has no cache.
  std::string CacheSettings, CacheSlot;

  std::string encode() const;
};

/// The index of the job that this process runs, or an empty path if it is no
/// ThinLTO job.
const std::string &jobIndexPath();

/// The brief in that index. There is none if this process is no job, or if the
/// thin link ran without the plugin.
llvm::Expected<const Brief *> jobBrief();

/// Fails unless this job has the guide of its thin link, which chose the job's
/// imports by it. \p Path and \p Hash are empty if the job has no guide.
llvm::Error checkGuideOfJob(llvm::StringRef Path, llvm::StringRef Hash);

} // namespace hotweave

#endif
