// The reverse of binding: turns counts by block ID back into records by byte
// offset, so that llvm-bolt can use a `.hwp` profile.

#ifndef HOTWEAVE_PROFILE_BINDING_BOUNDTORAW_H
#define HOTWEAVE_PROFILE_BINDING_BOUNDTORAW_H

#include "profile/Profile.h"
#include "profile/RawProfile.h"
#include "profile/binary/Binary.h"

namespace hotweave {

struct ConvertedProfile {
  RawProfile Raw;
  /// What was left out, and why.
  std::vector<std::string> Warnings;
};

/// \p File is the recorded binary, or another whose functions have the same
/// graphs, such as a relinked one. The records are branches if \p Bound has
/// any, else samples. Fails unless at least half of the counts fit.
llvm::Expected<ConvertedProfile> convertToRaw(const Profile &Bound,
                                              const Binary &File);

} // namespace hotweave

#endif
