// Binding, reading and writing bound profiles, as every subcommand does it.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROFILES_BOUNDPROFILES_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROFILES_BOUNDPROFILES_H

#include "profile/Profile.h"
#include "profile/RawProfile.h"
#include "profile/binary/Binary.h"

namespace llvm::json {
class Value;
} // namespace llvm::json

namespace hotweave {

/// Binds \p Raw and warns of what did not match. Fails if it does not fit.
llvm::Expected<Profile> bindAndReport(const RawProfile &Raw,
                                      const Binary &File);

/// Computes the estimates and replaces \p Path atomically; `-` is stdout.
llvm::Error writeBoundProfile(llvm::StringRef Path, Profile Bound);

/// Reads a `.hwp` file, or with \p BinaryPath binds fdata, estimates included.
llvm::Expected<Profile> readBoundProfile(llvm::StringRef Path,
                                         llvm::StringRef BinaryPath = "");

/// Reads a `.hwp` file, and fails unless it can be a guide.
llvm::Expected<Profile> readGuide(llvm::StringRef Path);

/// Each function's share of the profile. Branch records and samples count half
/// each when it has both. All zero if it has neither.
std::vector<double> functionShares(const Profile &Bound);

/// The name, with the source of a namesake.
std::string displayName(const FunctionName &Name);

/// \p Text as a JSON string; symbols need not be UTF-8.
llvm::json::Value jsonText(llvm::StringRef Text);

} // namespace hotweave

#endif
