// Turns a raw profile's byte offsets into functions and block IDs.

#ifndef HOTWEAVE_PROFILE_BINDING_BINDER_H
#define HOTWEAVE_PROFILE_BINDING_BINDER_H

#include "profile/Profile.h"
#include "profile/RawProfile.h"
#include "profile/binary/Binary.h"

namespace hotweave {

struct Binding {
  Profile Bound;
  /// The share matched and the causes, if it was not all of the profile.
  std::string Shortfall;
};

/// Fails unless at least half of the counts fit \p File. Binding is linear:
/// binding a sum gives the sum of the bindings.
llvm::Expected<Binding> bindProfile(const RawProfile &Raw, const Binary &File);

} // namespace hotweave

#endif
