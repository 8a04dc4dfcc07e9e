// The bytes of a function's probes, in a binary's notes and in `.hwp` alike.

#ifndef HOTWEAVE_PROFILE_PROBES_H
#define HOTWEAVE_PROFILE_PROBES_H

#include "profile/Profile.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace hotweave {

/// Names one version of a function before optimisation: its name in the top
/// bits, and the hash \p Shape of its graph in the rest.
uint64_t probeKey(llvm::StringRef Symbol, uint64_t Shape);

/// What all versions of a function have in common.
uint64_t nameInProbeKey(uint64_t Key);

bool hasProbes(llvm::ArrayRef<BlockProfile> Blocks);

std::string encodeProbes(llvm::ArrayRef<BlockProfile> Blocks);
llvm::Error decodeProbes(llvm::StringRef Bytes,
                         llvm::MutableArrayRef<BlockProfile> Blocks);

} // namespace hotweave

#endif
