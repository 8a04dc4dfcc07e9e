// A profile in one of the forms that can be written.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROFILES_ANYPROFILE_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROFILES_ANYPROFILE_H

#include "profile/Profile.h"
#include "profile/RawProfile.h"
#include "profile/formats/yaml/Yaml.h"
#include "profile/merge/Detect.h"
#include <optional>
#include <variant>

namespace hotweave {

using AnyProfile = std::variant<RawProfile, YamlProfile, Profile>;

/// The format that an output's name asks for, if it does.
std::optional<Format> formatOfSuffix(llvm::StringRef Path);

/// As fdata, YAML or `.hwp`. Replaces \p Path atomically; `-` is stdout.
llvm::Error writeProfile(llvm::StringRef Path, AnyProfile Contents);

enum class Ranking { None, Executions, Branches };

/// Lists the functions on standard error, as `merge-fdata --print` does.
void printRanking(const YamlProfile &Sum, Ranking Order);

} // namespace hotweave

#endif
