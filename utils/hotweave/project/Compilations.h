// Compiles a build's objects again with other flags, for links without LTO.
//
// A compilation is remembered under the digest of the object that it made, so
// it is found again wherever the build moves that, into an archive too. The new
// objects go to a folder of ours, and the build's own are never touched.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_COMPILATIONS_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_COMPILATIONS_H

#include "utils/hotweave/project/BuildState.h"
#include "utils/hotweave/project/ClangCommand.h"
#include "utils/hotweave/project/ProfileFolder.h"

namespace hotweave {

/// Flags that make clang list in \p File the headers that it reads.
Words flagsToListHeaders(const std::string &File);

/// Takes a command that has just run in \p Directory with those flags. \p
/// Driver is the words before its arguments.
llvm::Error rememberCompilation(const BuildState &State, const Words &Driver,
                                const ClangCommand &Command,
                                const std::string &Directory,
                                const std::string &HeaderList);

/// Replaces each object or archive among \p Inputs that has code which ran
/// in \p Followed by a version in \p Folder that is compiled with \p Flags.
llvm::Error compileAgain(const BuildState &State, const ProfileFiles &Followed,
                         const Words &Flags, const std::string &Folder,
                         llvm::MutableArrayRef<std::string> Inputs);

} // namespace hotweave

#endif
