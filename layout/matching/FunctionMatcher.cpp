#include "layout/matching/FunctionMatcher.h"
#include "layout/matching/BlockMatcher.h"
#include "profile/SameFunction.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace hotweave {

/// Below this BlockMatch::quality, a changed function is left alone.
static constexpr double MinQuality = 0.25;
/// With no name to go by, the whole function must be nearly the same.
static constexpr double MinRenamedSimilarity = 0.7;
/// Functions with fewer blocks look too much alike, so they must be identical.
static constexpr size_t MinRenamedBlocks = 4;

/// The best fit of \p Present to any of \p Function's names.
static std::optional<NameFit> bestFit(const FunctionProfile &Function,
                                      const FunctionName &Present) {
  std::optional<NameFit> Best = nameFit(Function.Name, Present);
  for (const FunctionName &Alias : Function.Aliases)
    Best = std::max(Best, nameFit(Alias, Present));
  return Best;
}

/// The profiles whose names differ from \p Name only in a drifting hash.
static Expected<std::vector<FunctionProfile>>
findLookalikes(const HwpReader &Reader, StringRef Name, StringRef Source,
               std::optional<uint64_t> GraphHash) {
  std::vector<size_t> Positions = Reader.findWithoutDrift(Name);
  erase_if(Positions, [&](size_t Position) {
    return !sourceFit(Name, Reader.index()[Position].File, Source);
  });
  // A generic function can have thousands of instances; decode few of them.
  auto HasOtherGraph = [&](size_t Position) {
    return Reader.index()[Position].GraphHash != GraphHash;
  };
  if (!all_of(Positions, HasOtherGraph))
    erase_if(Positions, HasOtherGraph);

  std::vector<FunctionProfile> Found(Positions.size());
  for (auto [Position, Function] : zip(Positions, Found))
    if (Error Cause = Reader.read(Position).moveInto(Function))
      return Cause;
  return Found;
}

Expected<std::vector<FunctionProfile>>
findProfiles(const HwpReader &Reader, StringRef Symbol, StringRef Source,
             std::optional<uint64_t> GraphHash) {
  StringRef Name = stableName(Symbol);
  std::vector<size_t> Positions = Reader.find(Name);
  if (Positions.empty())
    return findLookalikes(Reader, Name, Source, GraphHash);

  std::vector<FunctionProfile> Found;
  NameFit BestFit;
  for (size_t Position : Positions) {
    Expected<FunctionProfile> Function = Reader.read(Position);
    if (!Function)
      return Function.takeError();
    std::optional<NameFit> Fit = bestFit(*Function, {Name.str(), Source.str()});
    if (!Fit || *Fit < BestFit)
      continue;
    if (*Fit > BestFit)
      Found.clear();
    BestFit = *Fit;
    Found.push_back(std::move(*Function));
  }
  return Found;
}

Match matchByName(const FunctionProfile &Present,
                  std::vector<FunctionProfile> Candidates) {
  FunctionProfile *Best = nullptr;
  std::tuple<bool, double, uint64_t, uint64_t> BestRank;
  // Null for a candidate that has the same graph.
  std::unique_ptr<BlockMatch> Blocks;
  for (FunctionProfile &Each : Candidates) {
    auto Tried = haveSameGraph(Each, Present)
                     ? nullptr
                     : std::make_unique<BlockMatch>(Each, Present);
    std::tuple Rank(!Tried, Tried ? Tried->quality() : 1, Each.branchCount(),
                    Each.sampleCount());
    if (!Best || Rank > BestRank) {
      Best = &Each;
      BestRank = Rank;
      Blocks = std::move(Tried);
    }
  }
  if (!Best || !Best->ran())
    return {};
  if (!Blocks)
    return {Outcome::Applied, *Best, copyCounts(*Best, Present)};
  // A function of one block has only one layout, however much its code changed.
  bool IsTrivial = Present.Blocks.size() == 1 && Best->Blocks.size() == 1;
  // Different inlining can change most of a function that was not edited, so
  // equal probes excuse a low quality.
  if (std::get<double>(BestRank) < MinQuality && !IsTrivial &&
      !Blocks->sharesProbes())
    return {Outcome::PoorMatch, *Best};
  return {Outcome::AppliedStale, *Best, Blocks->transferCounts()};
}

Expected<std::vector<FunctionProfile>>
findOrphans(const HwpReader &Reader, StringRef Source,
            function_ref<bool(StringRef Name)> StillExists) {
  std::vector<FunctionProfile> Orphans;
  StringRef File = pathEnd(Source, 1);
  for (auto [Position, Entry] : enumerate(Reader.index())) {
    if (Entry.File != File || StillExists(Entry.Name.Name))
      continue;
    Expected<FunctionProfile> Function = Reader.read(Position);
    if (!Function)
      return Function.takeError();
    if (Function->ran())
      Orphans.push_back(std::move(*Function));
  }
  return Orphans;
}

Match matchRenamed(const FunctionProfile &Present,
                   ArrayRef<FunctionProfile> Orphans) {
  const FunctionProfile *Best = nullptr;
  double BestSimilarity = MinRenamedSimilarity;
  for (const FunctionProfile &Each : Orphans) {
    size_t Fewer = std::min(Each.Blocks.size(), Present.Blocks.size());
    size_t More = std::max(Each.Blocks.size(), Present.Blocks.size());
    if (Fewer == More && Each.graphHash() == Present.graphHash() &&
        haveSameGraph(Each, Present))
      return {Outcome::AppliedRenamed, Each, copyCounts(Each, Present)};
    if (Fewer < MinRenamedBlocks || Fewer < BestSimilarity * More)
      continue;
    double Similarity = BlockMatch(Each, Present).similarity();
    if (Similarity >= BestSimilarity) {
      Best = &Each;
      BestSimilarity = Similarity;
    }
  }
  if (!Best)
    return {};
  return {Outcome::AppliedRenamed, *Best,
          BlockMatch(*Best, Present).transferCounts()};
}

} // namespace hotweave
