// Real graphs for benchmarks, from a BOLT YAML profile whose binary is lost.

#ifndef HOTWEAVE_UTILS_DEV_BENCHMARKS_NATIVE_BOLTGRAPHS_H
#define HOTWEAVE_UTILS_DEV_BENCHMARKS_NATIVE_BOLTGRAPHS_H

#include "layout/Graph.h"
#include "profile/Profile.h"
#include "llvm/Support/Error.h"

namespace hotweave::bench {

/// Reads \p Path, plain or compressed with zstd. A block's ID is its place.
/// Sizes are guessed from instruction counts, and fingerprints are made up.
llvm::Expected<Profile> readBoltGraphs(llvm::StringRef Path);

/// The functions in which an edge ran.
std::vector<Graph> graphsThatRan(const Profile &Real);

} // namespace hotweave::bench

#endif
