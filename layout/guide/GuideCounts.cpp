#include "layout/guide/GuideCounts.h"
#include "layout/guide/CallTargets.h"
#include "layout/guide/GuideEffects.h"
#include "layout/guide/Recursion.h"
#include "profile/Probes.h"
#include "profile/SameFunction.h"
#include "profile/support/Counts.h"
#include "profile/support/Failure.h"
#include "profile/support/StableHash.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ProfileData/ProfileCommon.h"

using namespace llvm;

namespace hotweave {

/// All counts are scaled to this sum. It is large, because the inliner divides
/// counts and one recorded branch must not round to nothing. It is below 2^31,
/// because LLVM gives a branch that was never taken odds of 2^-31, and the
/// count of the block behind it has to round to zero.
static constexpr double ScaledTotal = 1e9;

/// In a flat profile, such as a compiler's, HotShare takes in nearly all that
/// ran, and all of it would be inlined. So fewer blocks are hot there, though
/// never fewer than LLVM's own PGO would choose.
static constexpr size_t MaxHotBlocks = 50000;
static constexpr uint32_t MinHotShare = 990000;

static constexpr size_t MaxTargetsTested = 6;
/// A target earns its comparison if it takes this share of the calls that the
/// comparisons before it have let through. A comparison costs about a tenth of
/// the call that it lets the inliner remove.
static constexpr double MinShareOfRest = 0.1;

void GuideCounts::resolveTargets(const Profile &Bound) {
  for (const GuidedFunction &Caller : make_second_range(Functions))
    for (const auto &Targets : make_second_range(Caller.Targets))
      for (const FunctionName &Target : make_first_range(Targets))
        if (!Target.Name.empty())
          FunctionsAt[Target] = {Target};
  // A target that has no profile of its own was promoted and then inlined.
  for (const FunctionProfile &Each : Bound.Functions)
    if (auto Found = FunctionsAt.find(Each.Name); Found != FunctionsAt.end()) {
      Found->second = {Each.Name};
      append_range(Found->second, Each.Aliases);
      if (!hasProbes(Each.Blocks))
        Found->second.clear();
    }
  for (const auto &Names : make_second_range(FunctionsAt))
    for (const FunctionName &Each : Names)
      TargetNames.insert(nameWithoutDrift(Each.Name));
}

ArrayRef<FunctionName>
GuideCounts::functionsAt(const FunctionName &Target) const {
  auto Found = FunctionsAt.find(Target);
  return Found == FunctionsAt.end() ? ArrayRef<FunctionName>()
                                    : ArrayRef(Found->second);
}

bool GuideCounts::isCallTarget(StringRef Symbol) const {
  return TargetNames.contains(nameWithoutDrift(Symbol));
}

size_t targetsWorthTesting(ArrayRef<uint64_t> Descending, uint64_t Total) {
  size_t Tested = 0;
  for (uint64_t Count : Descending.take_front(MaxTargetsTested)) {
    if (Count < MinShareOfRest * Total)
      break;
    Total -= Count;
    ++Tested;
  }
  return Tested;
}

std::vector<std::pair<const FunctionName *, uint64_t>>
GuideCounts::usualTargets(uint64_t Key, GuidedFunction::Site Site) const {
  std::vector<std::pair<const FunctionName *, uint64_t>> Usual;
  auto Caller = Functions.find(Key);
  if (Caller == Functions.end() || !Caller->second.Targets.count(Site))
    return Usual;
  uint64_t Total = 0;
  for (const auto &[Target, Count] : Caller->second.Targets.at(Site)) {
    Total += Count;
    if (Count >= HotCount && !functionsAt(Target).empty())
      Usual.emplace_back(&Target, Count);
  }
  stable_sort(Usual, [](auto &A, auto &B) { return A.second > B.second; });
  Usual.resize(targetsWorthTesting(to_vector(make_second_range(Usual)), Total));
  return Usual;
}

/// The last of the \p Descending counts that it takes to make up \p Share.
static uint64_t countAtShare(ArrayRef<uint64_t> Descending, uint32_t Share) {
  uint64_t Last = 0;
  double Left = ScaledTotal * Share / 1e6;
  for (uint64_t Count : Descending) {
    if (!Count || Left <= 0)
      break;
    Last = Count;
    Left -= Count;
  }
  return Last;
}

static GuideTotals
totalsOf(const std::map<uint64_t, GuidedFunction> &Functions) {
  InstrProfSummaryBuilder Builder(ProfileSummaryBuilder::DefaultCutoffs);
  for (const GuidedFunction &Each : make_second_range(Functions))
    for (auto [Number, Block] : Each.Blocks)
      Number == 0 ? Builder.addEntryCount(Block.Count)
                  : Builder.addInternalCount(Block.Count);
  std::unique_ptr<ProfileSummary> Summary = Builder.getSummary();
  std::vector<GuideTotals::Cutoff> Cutoffs;
  for (auto [Share, MinCount, Blocks] : Summary->getDetailedSummary())
    Cutoffs.push_back({Share, MinCount, Blocks});
  return {Cutoffs,
          Summary->getTotalCount(),
          Summary->getMaxCount(),
          Summary->getMaxInternalCount(),
          Summary->getMaxFunctionCount(),
          Summary->getNumCounts(),
          Summary->getNumFunctions()};
}

void GuideCounts::summarize() {
  Totals = totalsOf(Functions);
  StableHash Everything;
  std::vector<uint64_t> Counts;
  for (const auto &[Key, Function] : Functions) {
    if (!Function.Origin.Name.empty())
      KeysByName[nameWithoutDrift(Function.Origin.Name)].push_back(Key);
    for (auto [Number, Block] : Function.Blocks) {
      Everything.add(Key).add(Number).add(Block.Count);
      Counts.push_back(Block.Count);
    }
    for (const auto &[Site, Targets] : Function.Targets)
      for (const auto &[Name, Count] : Targets)
        Everything.add(Site.first).add(Site.second).add(Name.hash()).add(Count);
  }
  Hash = Everything.value();

  sort(Counts, std::greater<>());
  HotCount = countAtShare(Counts, HotShare);
  if (Counts.size() > MaxHotBlocks)
    HotCount = std::clamp(Counts[MaxHotBlocks], HotCount,
                          countAtShare(Counts, MinHotShare));
}

Expected<GuideCounts> GuideCounts::from(const Profile &Bound) {
  std::vector<std::pair<const FunctionProfile *, std::vector<double>>> Probed;
  for (const FunctionProfile &Function : Bound.Functions)
    if (Function.ran() && hasProbes(Function.Blocks))
      Probed.emplace_back(&Function, blockCounts(Function));

  GuideCounts Result;
  std::map<Probe, double> Sums;
  double Total = 0;
  for (const auto &[Function, Counts] : Probed)
    for (auto [Block, Count] : zip(Function->Blocks, Counts))
      for (const Probe &Each : Block.Probes) {
        if (ProbeLabel::unpack(Each.Label).Kind != ProbeLabel::Block)
          continue;
        Sums[Each] += Count;
        Total += Count;
        if (Count > 0)
          Result.Functions[Each.Function].Origin.Key = Each.Function;
      }
  if (Total == 0)
    return failure("it cannot be a guide, since no probe ran; record an "
                   "optimised build that has 'hotweave flags --probes', and "
                   "no PGO profile of its own");
  Result.Scale = ScaledTotal / Total;

  for (auto [Place, Sum] : Sums)
    if (auto Owner = Result.Functions.find(Place.Function);
        Owner != Result.Functions.end()) {
      ProbeLabel Label = ProbeLabel::unpack(Place.Label);
      GuidedFunction::Block &Block = Owner->second.Blocks[Label.Number];
      Block.Hash = Label.Tag;
      Block.Count +=
          std::max<uint64_t>(toCount(Sum / Total * ScaledTotal), Sum > 0);
    }
  CallTargets Targets(Result.Functions, Result.Scale);
  for (const auto &[Function, Counts] : Probed) {
    Targets.add(*Function, Counts);
    for (const ProbeOrigin &Each : Function->Origins)
      if (auto Named = Result.Functions.find(Each.Key);
          Named != Result.Functions.end())
        Named->second.Origin = Each;
  }
  Targets.recoverLostPromotions();
  for (uint64_t Key : keysThatRecurse(Bound))
    if (auto Found = Result.Functions.find(Key);
        Found != Result.Functions.end())
      Found->second.Recurses = true;
  Result.resolveTargets(Bound);
  Result.summarize();
  return Result;
}

ArrayRef<uint64_t> GuideCounts::keysNamed(StringRef Name) const {
  auto Found = KeysByName.find(nameWithoutDrift(Name));
  return Found == KeysByName.end() ? ArrayRef<uint64_t>()
                                   : ArrayRef(Found->second);
}

} // namespace hotweave
