#include "layout/guide/GuideMatcher.h"
#include "profile/Probes.h"
#include "profile/SameFunction.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Transforms/Utils/LongestCommonSequence.h"

using namespace llvm;

namespace hotweave {

/// The diff takes memory by the square of the blocks in both versions.
static constexpr size_t MaxBlocksToDiff = 8000;
/// Of the blocks that ran, this share must be recognised.
static constexpr double MinShareRecognised = 0.25;

using Numbering = std::map<uint32_t, uint32_t>;

static uint64_t weightOf(const GuidedFunction &Recorded) {
  uint64_t Sum = 0;
  for (const auto &[Number, Block] : Recorded.Blocks)
    Sum += Block.Count;
  return Sum;
}

static uint64_t shapeOf(const ProbeOrigin &Origin) {
  return sourcelessKey(Origin) ^ nameInProbeKey(Origin.Key);
}

/// The recorded function that \p Present is another version of, or null.
static const GuidedFunction *earlierVersion(const GuideCounts &Guide,
                                            const FunctionOutline &Present) {
  const GuidedFunction *Best = nullptr;
  std::tuple<NameFit, bool, uint64_t> BestRank;
  for (uint64_t Key : Guide.keysNamed(Present.Origin.Name)) {
    const GuidedFunction &Each = Guide.functions().at(Key);
    std::optional<NameFit> Fit =
        nameFit({Each.Origin.Name, Each.Origin.Source},
                {Present.Origin.Name, Present.Origin.Source});
    if (!Fit)
      continue;
    std::tuple Rank(*Fit, shapeOf(Each.Origin) == shapeOf(Present.Origin),
                    weightOf(Each));
    if (!Best || Rank > BestRank) {
      Best = &Each;
      BestRank = Rank;
    }
  }
  return Best;
}

static Numbering diff(const GuidedFunction &Recorded,
                      const FunctionOutline &Present) {
  using Hashes = std::vector<std::pair<uint32_t, uint32_t>>;
  Hashes Old, New(Present.BlockHashes.begin(), Present.BlockHashes.end());
  for (const auto &[Number, Block] : Recorded.Blocks)
    Old.emplace_back(Number, Block.Hash);
  Numbering Anchors;
  if (Old.size() + New.size() <= MaxBlocksToDiff)
    longestCommonSequence<uint32_t, uint32_t>(
        ArrayRef(New), ArrayRef(Old), std::equal_to<uint32_t>(),
        [&](uint32_t NewNumber, uint32_t OldNumber) {
          Anchors[NewNumber] = OldNumber;
        });

  // Code added at the top of a function leaves its entry an entry.
  Anchors[0] = 0;
  Numbering Pairs = Anchors;
  for (auto [First, Last] : zip(Anchors, drop_begin(Anchors)))
    if (Last.first - First.first == Last.second - First.second)
      for (uint32_t Step = 1; First.first + Step < Last.first; ++Step)
        Pairs[First.first + Step] = First.second + Step;
  return Pairs;
}

static bool isRecognised(const GuideMatch &Match) {
  auto Ran = [](const auto &Each) { return Each.second.Count > 0; };
  const auto &Blocks = Match.Recorded->Blocks;
  size_t Kept = count_if(Match.OldNumbers, [&](auto Pair) {
    auto Old = Blocks.find(Pair.second);
    return Old != Blocks.end() && Ran(*Old);
  });
  return Kept >= MinShareRecognised * count_if(Blocks, Ran);
}

bool mayMatchGuide(const GuideCounts &Guide, StringRef Symbol) {
  // The oldest guides have keys and no names.
  uint64_t Name = nameInProbeKey(probeKey(Symbol, /*Shape=*/0));
  auto Next = Guide.functions().lower_bound(Name);
  return !Guide.keysNamed(Symbol).empty() ||
         (Next != Guide.functions().end() &&
          nameInProbeKey(Next->first) == Name);
}

std::optional<GuideMatch> matchGuide(const GuideCounts &Guide,
                                     const FunctionOutline &Present) {
  GuideMatch Match;
  for (uint64_t Key : {sourcelessKey(Present.Origin), Present.Origin.Key})
    if (auto Found = Guide.functions().find(Key);
        Found != Guide.functions().end())
      Match.Recorded = &Found->second;
  if (!Match.Recorded)
    Match.Recorded = earlierVersion(Guide, Present);
  if (!Match.Recorded)
    return std::nullopt;

  Match.IsEdited = shapeOf(Match.Recorded->Origin) != shapeOf(Present.Origin);
  if (!Match.IsEdited) {
    for (uint32_t Number : make_first_range(Present.BlockHashes))
      Match.OldNumbers[Number] = Number;
    return Match;
  }
  Match.OldNumbers = diff(*Match.Recorded, Present);
  return isRecognised(Match) ? std::optional(Match) : std::nullopt;
}

} // namespace hotweave
