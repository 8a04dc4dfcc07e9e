// Finds a function's counts in a guide, even after edits to its source.
//
// Each block has a hash of its instructions. The longest common subsequence of
// the old and the new hashes (Myers' diff) pairs the blocks that are unchanged,
// and a changed run of blocks is paired one to one if it kept its length.

#ifndef HOTWEAVE_LAYOUT_GUIDE_GUIDEMATCHER_H
#define HOTWEAVE_LAYOUT_GUIDE_GUIDEMATCHER_H

#include "layout/guide/GuideCounts.h"
#include <optional>

namespace hotweave {

/// An unoptimised function, as far as matching looks at it.
struct FunctionOutline {
  ProbeOrigin Origin;
  /// By block number.
  std::map<uint32_t, uint32_t> BlockHashes;
};

struct GuideMatch {
  const GuidedFunction *Recorded = nullptr;
  /// The recorded number of each present block that was recognised.
  std::map<uint32_t, uint32_t> OldNumbers;
  bool IsEdited = false;
};

/// Nothing if the function never ran, or has changed beyond recognition.
std::optional<GuideMatch> matchGuide(const GuideCounts &Guide,
                                     const FunctionOutline &Present);

/// False if matchGuide finds nothing for \p Symbol, whatever its code is.
bool mayMatchGuide(const GuideCounts &Guide, llvm::StringRef Symbol);

} // namespace hotweave

#endif
