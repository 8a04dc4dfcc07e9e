// The variables that make a build use hotweave-cc.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_BUILDENVIRONMENT_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_BUILDENVIRONMENT_H

#include "utils/hotweave/project/BuildState.h"

namespace hotweave {

/// Sets CC, CXX and their kin for the commands that this process starts.
llvm::Error setCompilerVariables(const BuildState &State);

} // namespace hotweave

#endif
