// Finds the profile of a function that is being compiled.

#ifndef HOTWEAVE_LAYOUT_MATCHING_FUNCTIONMATCHER_H
#define HOTWEAVE_LAYOUT_MATCHING_FUNCTIONMATCHER_H

#include "layout/counts/Inference.h"
#include "profile/binding/Note.h"
#include "profile/formats/hwp/Hwp.h"
#include <optional>

namespace hotweave {

struct Match {
  /// NotProfiled, PoorMatch, or an outcome for which tookEffect is true.
  Outcome Result = Outcome::NotProfiled;
  /// Set unless NotProfiled.
  std::optional<FunctionProfile> Profiled;
  /// Counts on the present function's nodes; set if the result takes effect.
  std::optional<FlowGraph> Flow;
};

/// The profiles that may be those of \p Symbol from the source file \p Source:
/// more than one only if its graph must decide. If none has its name, they are
/// those with the same nameWithoutDrift, which \p GraphHash can narrow down.
llvm::Expected<std::vector<FunctionProfile>>
findProfiles(const HwpReader &Reader, llvm::StringRef Symbol,
             llvm::StringRef Source,
             std::optional<uint64_t> GraphHash = std::nullopt);

/// Matches \p Present with the best of \p Candidates.
Match matchByName(const FunctionProfile &Present,
                  std::vector<FunctionProfile> Candidates);

/// The candidates for a renamed function: profiles from \p Source whose
/// functions that file no longer defines.
llvm::Expected<std::vector<FunctionProfile>>
findOrphans(const HwpReader &Reader, llvm::StringRef Source,
            llvm::function_ref<bool(llvm::StringRef Name)> StillExists);

/// Matches \p Present with the orphan that it closely resembles, if any.
Match matchRenamed(const FunctionProfile &Present,
                   llvm::ArrayRef<FunctionProfile> Orphans);

} // namespace hotweave

#endif
