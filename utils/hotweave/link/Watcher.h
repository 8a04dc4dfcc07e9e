// Cleans up after some work, even if this process is killed meanwhile.
//
// A second process, the watcher, waits for a socket to close. The kernel closes
// it when this process ends, however that happens.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_LINK_WATCHER_H
#define HOTWEAVE_UTILS_HOTWEAVE_LINK_WATCHER_H

#include "profile/support/Subprocess.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace hotweave {

/// After a kill, the watcher waits for every process that holds the descriptor
/// \p Lifeline, so that a linker left running cannot undo the clean-up.
using GuardedWork = llvm::function_ref<llvm::Error(int Lifeline)>;

/// Runs \p Work and then \p CleanUp. That may run in the watcher, which has
/// only the memory that this process had beforehand. It runs a second time if a
/// kill interrupts it.
llvm::Error runWatched(GuardedWork Work,
                       llvm::function_ref<llvm::Error(bool Succeeded)> CleanUp);

/// Like runProgram(), but after a kill the watcher and any later run wait until
/// \p Command has ended. A process in between holds the lifeline and the locks.
/// A build must not inherit them, since it may start a daemon that never ends.
llvm::Error runAttended(const llvm::Twine &What, const Words &Command);

} // namespace hotweave

#endif
