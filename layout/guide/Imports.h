// Chooses the functions that ThinLTO imports into each module that ran.
//
// The thin link decides from summaries that were written before there was a
// guide, so it would import small functions only, hot or not. Its
// `-thinlto-workload-def` file replaces that choice, module by module. We list
// what the recorded build inlined there, and what is called from hot code, as
// far down the call graph as could still be inlined.
//
// Each import is optimised again in every module that has it. So a large
// program gets those that serve the most calls for their size, within a budget.

#ifndef HOTWEAVE_LAYOUT_GUIDE_IMPORTS_H
#define HOTWEAVE_LAYOUT_GUIDE_IMPORTS_H

#include "layout/guide/GuideCounts.h"
#include <set>

namespace hotweave {

/// The functions of one module that ran.
using RecordedModule = std::vector<const FunctionProfile *>;

/// For each of \p Modules, the recorded names of the functions that it should
/// have. \p Guide was made from \p Bound.
std::vector<std::set<llvm::StringRef>>
chooseImports(const Profile &Bound, const GuideCounts &Guide,
              llvm::ArrayRef<RecordedModule> Modules);

} // namespace hotweave

#endif
