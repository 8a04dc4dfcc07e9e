// Reads any number of profiles, of any format, on several threads.

#ifndef HOTWEAVE_PROFILE_MERGE_LOADER_H
#define HOTWEAVE_PROFILE_MERGE_LOADER_H

#include "profile/ProfileSum.h"
#include "profile/RawProfile.h"
#include "profile/formats/DamageLog.h"
#include "profile/formats/yaml/YamlSum.h"
#include "profile/merge/Detect.h"
#include "profile/merge/Traits.h"

namespace hotweave {

class Binary;

struct LoadSettings {
  /// What addresses and YAML block hashes refer to; may be null.
  const Binary *File = nullptr;
  /// Turn YAML into raw records, which needs File, instead of summing it.
  bool ConvertYaml = false;
  /// Keep nothing but the reports.
  bool CheckOnly = false;
  /// Zero means one for each core.
  unsigned Jobs = 0;
  size_t MessagesPerFile = 100;
};

struct InputReport {
  DamageLog Damage;
  /// Why the input could not be read. The sums may then hold a part of it.
  std::optional<std::string> Failure;
  /// Messages about parts of the input that were undamaged but could not be
  /// used.
  std::vector<std::string> Warnings;
};

/// One sum for each family of formats.
struct LoadedProfiles {
  RawProfile Raw;
  YamlSum Yaml;
  ProfileMerger Bound;
  /// The traits of the inputs that held at least one record.
  TraitTable Traits;

  std::optional<size_t> firstOf(Format Kind) const {
    return Traits.find(Trait::Format, formatName(Kind));
  }
};

/// Calls \p Report once for each input, in order and on one thread at a time.
/// \p Inputs must outlive the result.
LoadedProfiles loadInputs(llvm::ArrayRef<MergeInput> Inputs,
                          const LoadSettings &Settings,
                          llvm::function_ref<void(const InputReport &)> Report);

} // namespace hotweave

#endif
