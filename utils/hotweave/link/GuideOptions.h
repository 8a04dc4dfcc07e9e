// How LLVM's optimiser is set up to follow a guide.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_LINK_GUIDEOPTIONS_H
#define HOTWEAVE_UTILS_HOTWEAVE_LINK_GUIDEOPTIONS_H

#include "profile/support/Subprocess.h"

namespace hotweave {

/// The plugin's options and LLVM's own, for any host. With no \p Path, the
/// build only gets probes. LLVM's options are the same then, so that a module
/// which never runs has the same code before and after a guide is recorded.
Words optionsForGuide(const std::string &Path, bool RunsThinLink);

} // namespace hotweave

#endif
