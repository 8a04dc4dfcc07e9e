// Makes a linker brief its jobs. No pass runs between the thin link and the
// jobs, so each kind of distributed ThinLTO needs another way to get there.
//
// With `--thinlto-index-only`, the briefs are written as lld exits. With
// `--thinlto-distributor`, the distributor is Hotweave's own. It asks a thread
// of the plugin for the briefs, while lld waits for it. See Distribution.h.

#ifndef HOTWEAVE_PASSES_DISTRIBUTED_DISTRIBUTEDLINK_H
#define HOTWEAVE_PASSES_DISTRIBUTED_DISTRIBUTEDLINK_H

#include "passes/distributed/Briefer.h"

namespace hotweave {

/// Does nothing if the linker's \p Command has no jobs. \p Knowledge is called
/// after the thin link, when all options have been read.
llvm::Error briefJobsOfLink(const Words &Command, LinkKnowledge (*Knowledge)());

} // namespace hotweave

#endif
