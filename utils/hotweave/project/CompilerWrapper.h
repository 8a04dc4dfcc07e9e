// hotweave-cc and hotweave-c++, which stand in for clang during a build.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_COMPILERWRAPPER_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_COMPILERWRAPPER_H

#include "profile/support/Subprocess.h"

namespace hotweave {

enum class Language { C, Cxx };

/// Returns the exit status, unless clang has taken this process's place.
llvm::Expected<int> standInForClang(Language Driver, const Words &Arguments);

/// Runs \p Command in this process's place, and returns only if it cannot.
llvm::Error becomeProgram(const Words &Command);

} // namespace hotweave

#endif
