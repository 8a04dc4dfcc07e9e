// Mixes profiles so that each makes up a given share of the sum, however long
// its recording was.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROFILES_SHARES_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROFILES_SHARES_H

#include "profile/merge/Loader.h"
#include "utils/hotweave/profiles/AnyProfile.h"

namespace hotweave {

/// Consumes \p Parts, which all have one format and are in the order of
/// \p Inputs. Counts are only ever multiplied, so no rare branch is rounded
/// away.
llvm::Expected<LoadedProfiles>
mixByShare(llvm::MutableArrayRef<AnyProfile> Parts,
           llvm::ArrayRef<SharedInput> Inputs);

} // namespace hotweave

#endif
