// hotweave-rustc, which Cargo runs in front of rustc. Optimised crates become
// bitcode, and programs are linked by hotweave-cc. What runs during the build
// itself is left as it is.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_RUSTCWRAPPER_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_RUSTCWRAPPER_H

#include "profile/support/Subprocess.h"

namespace hotweave {

/// Holds the wrapper that the user had, such as sccache.
constexpr const char *InnerWrapperVariable = "HOTWEAVE_RUSTC_WRAPPER";

/// Cargo sets this for build scripts alone. A rustc that has it was started by
/// one of them, and is no part of the build that is being optimised.
constexpr const char *BuildScriptVariable = "CARGO_CFG_TARGET_ARCH";

/// Runs \p Command, which is rustc's. Returns the exit status, unless rustc has
/// taken this process's place.
llvm::Expected<int> wrapRustc(Words Command);

/// The values of `--name VALUE` and `--name=VALUE`, or of `-N VALUE` and
/// `-NVALUE`, as Rust's tools read them.
Words valuesOf(const Words &Arguments, llvm::StringRef Name);

} // namespace hotweave

#endif
