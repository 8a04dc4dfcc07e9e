// Makes one profile out of many inputs, or says why they do not go together.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROFILES_COMBINE_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROFILES_COMBINE_H

#include "profile/merge/Loader.h"
#include "utils/hotweave/profiles/AnyProfile.h"

namespace hotweave {

struct CombineRequest {
  /// Files and folders.
  std::vector<MergeInput> Inputs;
  /// The inputs of --weighted-share. Only one of Inputs and Shares may be used.
  std::vector<SharedInput> Shares;
  /// Empty if there is none.
  std::string BinaryPath, DebugPath;
  /// Fdata, Yaml or Hwp. By default Hwp with a binary, else the inputs' own.
  /// For LlvmSample the result is the raw profile to convert.
  std::optional<Format> Target;
  unsigned Jobs = 0;
  bool Strict = false;
  bool Quiet = false;
  bool AllowMixedEvents = false;
  bool AllowMixedBuilds = false;
};

/// Prints warnings, and the inputs' errors, as it goes.
llvm::Expected<AnyProfile> combineInputs(const CombineRequest &Request);

} // namespace hotweave

#endif
