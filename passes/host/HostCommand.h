// The command line of the linker that loaded the plugin. Seen from inside, it
// includes whatever a wrapper script has added.

#ifndef HOTWEAVE_PASSES_HOST_HOSTCOMMAND_H
#define HOTWEAVE_PASSES_HOST_HOSTCOMMAND_H

#include "profile/support/Subprocess.h"

namespace hotweave {

/// With response files expanded.
llvm::Expected<Words> hostCommand();

/// A hash of all that can bear on a module's code, but for the modules and the
/// layout's profile: every option not known to be harmless, the files that
/// options for LTO name, and the linker's own code.
std::string hashHostSettings(const Words &Command);

/// A message for each of the user's options that the flags of `hotweave flags`
/// override or are overridden by.
Words describeClashes(const Words &Command);

} // namespace hotweave

#endif
