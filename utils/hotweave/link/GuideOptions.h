// How LLVM's optimiser is set up to follow a guide.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_LINK_GUIDEOPTIONS_H
#define HOTWEAVE_UTILS_HOTWEAVE_LINK_GUIDEOPTIONS_H

#include "layout/guide/Guide.h"

namespace hotweave {

/// LLVM's own options, for every host that optimises with a guide.
std::vector<std::string> optimizerOptionsForGuide();

/// The text for `-thinlto-workload-def`, or nothing if ThinLTO should choose
/// its imports itself. \p Advice is the guide made from \p Bound.
std::string importsFor(const Profile &Bound, const Guide &Advice);

} // namespace hotweave

#endif
