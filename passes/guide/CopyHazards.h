// Code that LLVM is willing to copy, but that may then behave differently or
// fail to link. It is safe without a guide only because it is too large for the
// optimiser to touch, and a guide lifts that limit.

#ifndef HOTWEAVE_PASSES_GUIDE_COPYHAZARDS_H
#define HOTWEAVE_PASSES_GUIDE_COPYHAZARDS_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Function;
} // namespace llvm

namespace hotweave {

/// Whether a second copy of this assembly would define some name again.
bool definesName(llvm::StringRef Assembly);

/// Stops every pass from duplicating assembly in \p F that defines a name. If
/// \p F calls `setjmp`, keeps in memory the variables that are there now.
void markCopyHazards(llvm::Function &F);

/// Whether the code of \p Body might behave differently inside \p Host.
bool isHazardToInline(const llvm::Function &Body, const llvm::Function &Host);

} // namespace hotweave

#endif
