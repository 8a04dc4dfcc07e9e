// What hotweave-cc does with a link.
//
// It links twice. The first link is plain clang's, from the objects' machine
// code, and it decides whether the command succeeds and what it prints. So a
// feature test gets plain clang's answer, whoever wrote it. The second link
// uses the bitcode, lld and the plugin, and replaces the output. If that link
// fails, or gives another interface, the output is plain clang's and the reason
// is noted.
//
// If an input is only bitcode, the user or rustc has chosen LTO already, and
// only the second link is made.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_WRAPPEDLINK_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_WRAPPEDLINK_H

#include "utils/hotweave/project/CompilerWrapper.h"

namespace hotweave {

/// Returns the exit status.
llvm::Expected<int> linkProgram(const Invocation &Run);

} // namespace hotweave

#endif
