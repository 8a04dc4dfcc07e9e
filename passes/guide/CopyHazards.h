// Code that LLVM is willing to copy, but that may then behave differently or
// fail to link. It is safe without a guide only because it is too large for the
// optimiser to touch, and a guide lifts that limit.

#ifndef HOTWEAVE_PASSES_GUIDE_COPYHAZARDS_H
#define HOTWEAVE_PASSES_GUIDE_COPYHAZARDS_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class CallBase;
class Function;
} // namespace llvm

namespace hotweave {

/// Whether a second copy of this assembly would define some name again.
bool definesName(llvm::StringRef Assembly);

/// Stops every pass from duplicating assembly in \p F that defines a name, and
/// notes what isHazardToInline needs to know of \p F as a caller.
void markCopyHazards(llvm::Function &F);

bool isHazardToInline(const llvm::CallBase &Call);

} // namespace hotweave

#endif
