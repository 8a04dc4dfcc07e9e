// Tells LLVM which functions never ran, so that it makes them small.

#ifndef HOTWEAVE_PASSES_GUIDE_COLDFUNCTIONS_H
#define HOTWEAVE_PASSES_GUIDE_COLDFUNCTIONS_H

#include "layout/guide/GuideCounts.h"
#include "passes/guide/Promotion.h"

namespace hotweave {

/// Gives an entry count of zero to those of \p Defined that have none, unless
/// there is a sign that they run or are new. The others must have their counts.
void markColdFunctions(const Outlines &Defined, const GuideCounts &Guide,
                       llvm::FunctionAnalysisManager &Analyses);

} // namespace hotweave

#endif
