// Turns a recording into LLVM's sample profile, for `llvm-profdata` and
// `clang -fprofile-sample-use`.
//
// Hotweave works out the counts by address (CodeCounts.h). `llvm-profgen` then
// names them by source line or pseudo-probe, since the rules for that are
// LLVM's own and change with it.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROFILES_SAMPLES_LLVMSAMPLE_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROFILES_SAMPLES_LLVMSAMPLE_H

#include "profile/RawProfile.h"
#include "llvm/Support/Error.h"

namespace hotweave {

/// Replaces \p Path atomically, in LLVM's extensible binary format. The binary
/// needs line tables or pseudo-probes, but no block map.
llvm::Error writeLlvmSample(llvm::StringRef Path, const RawProfile &Raw,
                            llvm::StringRef BinaryPath,
                            llvm::StringRef DebugPath);

} // namespace hotweave

#endif
