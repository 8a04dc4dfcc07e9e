// Lets Cargo's release build link through hotweave-cc.
//
// The flags are added by a wrapper around rustc. RUSTFLAGS would hide those of
// the user's configuration, and reach build scripts too. Cargo does not notice
// a change of wrapper, so its intermediate files get a folder of their own,
// while the programs still arrive in `target/release`.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_CARGO_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_CARGO_H

#include "utils/hotweave/project/Rebuilder.h"

namespace hotweave {

/// Fills in the folders and the command for `cargo build` with \p Arguments,
/// and sets the variables that Cargo needs.
llvm::Error setUpCargo(const Words &Arguments, BuildState &State,
                       BuildCommands &Commands);

} // namespace hotweave

#endif
