// The file in which lld describes its jobs to a `--thinlto-distributor`.

#ifndef HOTWEAVE_PASSES_DISTRIBUTED_JOBLIST_H
#define HOTWEAVE_PASSES_DISTRIBUTED_JOBLIST_H

#include "passes/distributed/Briefer.h"

namespace hotweave {

/// The index files that lld makes for the distributor of this process.
llvm::Expected<Words> listJobIndexes(const Words &Command);

/// Briefs the jobs in the file \p Path, and rewrites it so that they compile as
/// the linker's \p Command would, largest first. Other files that they need go
/// into \p Folder. Returns each job's object, in the order of the cache's
/// slots.
llvm::Expected<Words> prepareJobs(const LinkKnowledge &Link,
                                  const Words &Command, const std::string &Path,
                                  const std::string &Folder);

} // namespace hotweave

#endif
