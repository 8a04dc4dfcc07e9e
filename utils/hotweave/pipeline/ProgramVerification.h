// The verifying step: reads from each linked file what became of its profile or
// its guide.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_PROGRAMVERIFICATION_H
#define HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_PROGRAMVERIFICATION_H

#include "utils/hotweave/pipeline/Maker.h"

namespace hotweave {

/// Fails if less than \p MinShare took effect in any program.
llvm::Error verifyPrograms(Maker &Programs, Purpose Use, double MinShare);

} // namespace hotweave

#endif
