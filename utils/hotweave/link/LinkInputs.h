// The files that a link read, which lld lists in its --dependency-file.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_LINK_LINKINPUTS_H
#define HOTWEAVE_UTILS_HOTWEAVE_LINK_LINKINPUTS_H

#include "utils/hotweave/link/LinkCommand.h"

namespace hotweave {

/// The first file in \p DependencyFile that may hold bitcode and that the
/// command does not name, as when a linker script or `#pragma comment(lib)`
/// does. Empty if there is none.
llvm::Expected<std::string> findUnnamedBitcode(const LinkCommand &Link,
                                               llvm::StringRef DependencyFile);

} // namespace hotweave

#endif
