// hotweave-distributor, which lld runs as its `--thinlto-distributor`. It has
// the plugin complete lld's list of jobs. Then it starts them through the
// launcher, or hands the list on to the user's own distributor.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_DISTRIBUTED_DISTRIBUTOR_H
#define HOTWEAVE_UTILS_HOTWEAVE_DISTRIBUTED_DISTRIBUTOR_H

#include "profile/support/Subprocess.h"

namespace hotweave {

/// The last of the \p Arguments is the list's path.
llvm::Error distribute(Words Arguments);

} // namespace hotweave

#endif
