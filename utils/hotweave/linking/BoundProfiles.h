// Binding, reading and writing bound profiles, as every subcommand does it.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_LINKING_BOUNDPROFILES_H
#define HOTWEAVE_UTILS_HOTWEAVE_LINKING_BOUNDPROFILES_H

#include "profile/Profile.h"
#include "profile/RawProfile.h"
#include "profile/binary/Binary.h"

namespace hotweave {

/// Binds \p Raw and warns of what did not match. Fails if it does not fit.
llvm::Expected<Profile> bindAndReport(const RawProfile &Raw,
                                      const Binary &File);

/// Computes the estimates and replaces \p Path atomically; `-` is stdout.
llvm::Error writeBoundProfile(llvm::StringRef Path, Profile Bound);

} // namespace hotweave

#endif
