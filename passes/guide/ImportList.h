// Turns a guide's choice of imports into the list that ThinLTO follows.
//
// The guide names functions as they were when it was recorded. LLVM's
// `-thinlto-workload-def` needs their present symbols, and identifies a module
// by a function that it alone defines. So the list is made inside the link,
// from the link's own inputs. Imports that could change what the program does,
// or whether it links, are left out here.

#ifndef HOTWEAVE_PASSES_GUIDE_IMPORTLIST_H
#define HOTWEAVE_PASSES_GUIDE_IMPORTLIST_H

#include "layout/guide/GuideCounts.h"
#include "passes/guide/Preemption.h"

namespace hotweave {

/// Returns the JSON for `-thinlto-workload-def`. \p Guide was made from
/// \p Bound, and \p Command is the linker's. \p Exports learns of ODR imports.
std::string listImports(const Profile &Bound, const GuideCounts &Guide,
                        const Words &Command, Preemption &Exports);

} // namespace hotweave

#endif
