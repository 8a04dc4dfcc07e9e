// How LLVM's optimiser is set up to follow a guide.

#ifndef HOTWEAVE_UTILS_RELINK_GUIDEOPTIONS_H
#define HOTWEAVE_UTILS_RELINK_GUIDEOPTIONS_H

#include "profile/Profile.h"

namespace hotweave {

/// LLVM's own options, for every host that optimises with a guide.
std::vector<std::string> optimizerOptionsForGuide();

/// The text for `-thinlto-workload-def`, or nothing if ThinLTO should choose
/// its imports itself. \p Bound must be fit to be a guide.
std::string importsFor(const Profile &Bound);

} // namespace hotweave

#endif
