// All that Hotweave knows about particular build systems for C and C++. To
// support another, start here. Cargo.h has what Cargo needs besides.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_BUILDSYSTEMS_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_BUILDSYSTEMS_H

#include "utils/hotweave/link/ClangCommand.h"

namespace hotweave {

/// Whether Autoconf, CMake or Meson is trying the compiler out. Any other
/// script's test gets the same answers, but takes longer; see WrappedLink.h.
bool isKnownFeatureTest(const ClangCommand &Command, llvm::StringRef Directory);

/// The files by whose times the build decides whether to make \p Output again.
/// They are \p Output itself and any that libtool puts in front of it.
Words targetsFor(const std::string &Output);

/// Whether the build that ran a command in \p Directory may go by a log of its
/// own, and not by an output's time. It does notice a missing output.
bool ignoresTimeOf(const std::string &Output, const std::string &Directory);

} // namespace hotweave

#endif
