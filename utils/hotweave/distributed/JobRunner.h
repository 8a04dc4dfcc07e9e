// Keeps a number of launchers running until a link's jobs are done. Where and
// when a job runs is the launcher's business.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_DISTRIBUTED_JOBRUNNER_H
#define HOTWEAVE_UTILS_HOTWEAVE_DISTRIBUTED_JOBRUNNER_H

#include "profile/support/Distribution.h"
#include "utils/hotweave/distributed/Launching.h"
#include <csignal>

namespace hotweave {

/// Blocks the signals that ask this process to end, so that it can clean up
/// first, and returns them. One that is ignored, as under `nohup`, is left out.
sigset_t holdEndingSignals();

/// Starts the jobs in their order, with their files in \p Folder. However this
/// ends, none is left running. One of the \p Held signals is a failure.
llvm::Error runJobs(const DistributedJobs &List, const Launching &Wish,
                    const std::string &Folder, const sigset_t &Held);

/// Runs the user's own distributor, and passes on the \p Held signals.
llvm::Error runDistributor(const Words &Command, const sigset_t &Held);

} // namespace hotweave

#endif
