// How LLVM's optimiser is set up to follow a guide.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_LINK_GUIDEOPTIONS_H
#define HOTWEAVE_UTILS_HOTWEAVE_LINK_GUIDEOPTIONS_H

#include "profile/support/Subprocess.h"

namespace hotweave {

/// Both return the plugin's options and LLVM's own, for any host.
Words optionsForProbes();
Words optionsForGuide(const std::string &Path, bool RunsThinLink);

} // namespace hotweave

#endif
