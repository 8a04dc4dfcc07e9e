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

#include "layout/guide/Guide.h"
#include "llvm/Support/raw_ostream.h"

namespace hotweave {

/// Writes JSON that maps a function to the imports of its module. \p Advice is
/// the guide made from \p Bound.
void writeImports(const Profile &Bound, const Guide &Advice,
                  llvm::raw_ostream &Out);

} // namespace hotweave

#endif
