// hotweave-cc and hotweave-c++, which stand in for clang during a build.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_COMPILERWRAPPER_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_COMPILERWRAPPER_H

#include "utils/hotweave/link/ClangCommand.h"
#include "utils/hotweave/project/BuildState.h"

namespace hotweave {

enum class Language { C, Cxx };

/// Returns the exit status, unless clang has taken this process's place.
llvm::Expected<int> standInForClang(Language Driver, const Words &Arguments);

/// One run of the stand-in.
struct Invocation {
  /// Clang's command, with the arguments as they were given between ours.
  Words between(const Words &Before = {}, const Words &After = {}) const;

  BuildState State;
  std::string Directory;
  Words Driver, Given;
  ClangCommand Command;
};

/// Runs \p Command in this process's place, and returns only if it cannot.
llvm::Error becomeProgram(const Words &Command);
/// Runs \p Command with this process's streams, and returns its exit status.
llvm::Expected<int> statusOf(const Words &Command);

} // namespace hotweave

#endif
