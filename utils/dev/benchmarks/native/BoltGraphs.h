// Reads real control-flow graphs for the benchmarks from a BOLT YAML profile.
// The profiled binary is not needed.

#ifndef HOTWEAVE_UTILS_DEV_BENCHMARKS_NATIVE_BOLTGRAPHS_H
#define HOTWEAVE_UTILS_DEV_BENCHMARKS_NATIVE_BOLTGRAPHS_H

#include "layout/Graph.h"
#include "profile/Profile.h"
#include "llvm/Support/Error.h"

namespace hotweave::bench {

/// Reads \p Path, plain or compressed with zstd. A block's ID is its position
/// in its function. Sizes are guessed from instruction counts, and fingerprints
/// are made up.
llvm::Expected<Profile> readBoltGraphs(llvm::StringRef Path);

/// The functions in which an edge ran.
std::vector<Graph> graphsThatRan(const Profile &Real);

} // namespace hotweave::bench

#endif
