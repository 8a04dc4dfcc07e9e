// Finds out from the probes in a binary's notes which functions were optimised
// with a guide, and which of its hot calls were really inlined and promoted.

#include "layout/guide/GuideEffects.h"
#include "layout/guide/GuideMatcher.h"
#include "profile/Probes.h"
#include "profile/SameFunction.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/verify/Judging.h"
#include <map>
#include <set>

using namespace llvm;

namespace hotweave {

std::map<uint64_t, FunctionOutline>
outlinesIn(ArrayRef<const PackedNote *> Notes) {
  std::map<uint64_t, FunctionOutline> Outlines;
  for (const PackedNote *Packed : Notes) {
    FunctionNote Note = Packed->unpack();
    for (const BlockProfile &Block : Note.Blocks)
      for (const Probe &Each : Block.Probes) {
        FunctionOutline &Outline = Outlines[Each.Function];
        Outline.Origin.Key = Each.Function;
        if (ProbeLabel Label = ProbeLabel::unpack(Each.Label);
            Label.Kind == ProbeLabel::Block)
          Outline.BlockHashes[Label.Number] = Label.Tag;
      }
    for (const ProbeOrigin &Each : Note.Origins)
      if (auto Named = Outlines.find(Each.Key); Named != Outlines.end())
        Named->second.Origin = Each;
  }
  return Outlines;
}

namespace {

/// All keys here are the recorded ones, unless they are called present.
class GuideCheck {
public:
  GuideCheck(const Profile &Bound, const GuideCounts &Guide,
             const BlockMap &Map);

  Verdict verdictOn(const FunctionProfile &Function) const;

private:
  using Site = std::pair<uint64_t, GuidedFunction::Site>;

  void addCalls(const PackedNote &Packed);
  Verdict statusOf(uint64_t Key) const;
  bool isInlined(uint64_t Callee, uint64_t Caller) const;
  void countInlined(const FunctionProfile &Function, HotCalls &Calls) const;
  /// Returns a target that should have been promoted and was not, if any.
  const FunctionName *countPromoted(const FunctionProfile &Function,
                                    HotCalls &Calls) const;

  const GuideCounts &Guide;
  std::map<FunctionName, uint64_t> KeysByName;
  std::map<uint64_t, GuideMatch> MatchesByPresentKey;
  std::set<uint64_t> Unchanged, Edited, GuidedNames;
  bool WasDeclined = false;
  /// For each key, the binary's functions that hold code of it.
  std::map<uint64_t, std::set<const PackedNote *>> Holders;
  /// Each call that is still indirect or was promoted, with the names, less
  /// their hashes, that it was promoted to.
  std::map<Site, std::set<std::string>> Promotions;
};

} // namespace

GuideCheck::GuideCheck(const Profile &Bound, const GuideCounts &Guide,
                       const BlockMap &Map)
    : Guide(Guide) {
  for (const FunctionProfile &Each : Bound.Functions)
    if (uint64_t Key = ownProbeKey(Each))
      KeysByName[Each.Name] = Key;
  std::vector<const PackedNote *> Guided;
  for (const PlacedFunction &Placed : Map.functions()) {
    if (Placed.Note && Placed.Note->GuideHash == Guide.hash())
      Guided.push_back(&*Placed.Note);
    WasDeclined |= Placed.Note && Placed.Note->GuideHash == GuideDeclined;
  }
  for (const auto &[Present, Outline] : outlinesIn(Guided)) {
    GuidedNames.insert(nameInProbeKey(Present));
    if (std::optional<GuideMatch> Match = matchGuide(Guide, Outline)) {
      (Match->IsEdited ? Edited : Unchanged)
          .insert(Match->Recorded->Origin.Key);
      MatchesByPresentKey[Present] = std::move(*Match);
    }
  }
  for (const PackedNote *Note : Guided)
    addCalls(*Note);
}

void GuideCheck::addCalls(const PackedNote &Packed) {
  FunctionNote Note = Packed.unpack();
  for (const BlockProfile &Block : Note.Blocks)
    for (const Probe &Each : Block.Probes) {
      auto Found = MatchesByPresentKey.find(Each.Function);
      if (Found == MatchesByPresentKey.end())
        continue;
      const GuideMatch &Match = Found->second;
      uint64_t Key = Match.Recorded->Origin.Key;
      Holders[Key].insert(&Packed);
      ProbeLabel Label = ProbeLabel::unpack(Each.Label);
      if (Label.Kind == ProbeLabel::Block)
        continue;
      auto Old = Match.OldNumbers.find(Label.Number);
      uint32_t Number =
          Old == Match.OldNumbers.end() ? Label.Number : Old->second;
      std::set<std::string> &Names = Promotions[{Key, {Number, Label.Tag}}];
      if (const ProbeOrigin *Target = promotedTarget(Note.Origins, Each))
        Names.insert(nameWithoutDrift(Target->Name));
    }
}

bool GuideCheck::isInlined(uint64_t Callee, uint64_t Caller) const {
  auto Inner = Holders.find(Callee), Outer = Holders.find(Caller);
  return Inner != Holders.end() && Outer != Holders.end() &&
         any_of(Outer->second, [&](const PackedNote *Each) {
           return Inner->second.count(Each);
         });
}

void GuideCheck::countInlined(const FunctionProfile &Function,
                              HotCalls &Calls) const {
  uint64_t Own = ownProbeKey(Function);
  auto Add = [&](uint64_t Callee, double Count) {
    if (Callee != Own && Count * Guide.scale() >= Guide.hotCount())
      Calls.add(Count, isInlined(Callee, Own));
  };
  std::vector<double> Counts = blockCounts(Function);
  for (auto [Block, Count] : zip(Function.Blocks, Counts))
    for (const Call &Each : Block.Calls)
      if (auto Callee = KeysByName.find(Each.Callee);
          Callee != KeysByName.end())
        Add(Callee->second, Function.branchCount() ? Each.Count : Count);
}

const FunctionName *GuideCheck::countPromoted(const FunctionProfile &Function,
                                              HotCalls &Calls) const {
  std::set<Site> Sites;
  for (const BlockProfile &Block : Function.Blocks)
    for (const Probe &Each : Block.Probes)
      if (ProbeLabel Label = ProbeLabel::unpack(Each.Label);
          Label.Kind != ProbeLabel::Block)
        Sites.insert({Each.Function, {Label.Number, Label.Tag}});

  const FunctionName *Missed = nullptr;
  for (const Site &Each : Sites) {
    auto Present = Promotions.find(Each);
    for (auto [Target, Count] : Guide.usualTargets(Each.first, Each.second)) {
      auto IsDirect = [&](const FunctionName &Name) {
        return Present->second.count(nameWithoutDrift(Name.Name));
      };
      // The optimiser may have found the target by itself, leaving no probe.
      bool IsDone = Present == Promotions.end()
                        ? Holders.count(Each.first)
                        : any_of(Guide.functionsAt(*Target), IsDirect);
      Calls.add(Count, IsDone);
      if (!IsDone && !Missed)
        Missed = Target;
    }
  }
  return Missed;
}

Verdict GuideCheck::statusOf(uint64_t Key) const {
  if (!Key)
    return skipped("recorded without probes: native, optnone or PGO code",
                   NoLto);
  if (Unchanged.count(Key))
    return {Verdict::Applied, "optimised with its counts"};
  if (Edited.count(Key))
    return {Verdict::Stale,
            "edited since it was recorded; its other blocks keep their counts",
            OtherFlags};
  if (GuidedNames.count(nameInProbeKey(Key)))
    return skipped("its branches changed since it was recorded", OtherFlags);
  if (WasDeclined)
    return skipped("removed, renamed, or compiled with a PGO profile",
                   OwnProfile);
  return skipped("removed, renamed, or compiled without this guide",
                 GuidedNames.empty() ? NoGuide : OtherFlags);
}

Verdict GuideCheck::verdictOn(const FunctionProfile &Function) const {
  uint64_t Key = ownProbeKey(Function);
  Verdict Result = statusOf(Key);
  if (!Key)
    return Result;
  countInlined(Function, Result.Calls[HotCalls::Inlined]);
  const FunctionName *Missed =
      countPromoted(Function, Result.Calls[HotCalls::Promoted]);
  if (Missed && Result.Status == Verdict::Applied) {
    Result.Status = Verdict::Stale;
    Result.Reason = "optimised with its counts, but its hot call to " +
                    displayName(*Missed) + " was not made direct";
  }
  return Result;
}

Expected<std::vector<Verdict>> verifyGuide(const Profile &Bound,
                                           const BlockMap &Map) {
  Expected<GuideCounts> Guide = GuideCounts::from(Bound);
  if (!Guide)
    return Guide.takeError();
  GuideCheck Check(Bound, *Guide, Map);
  return judgeAll(Bound, [&](const FunctionProfile &Function) {
    return Check.verdictOn(Function);
  });
}

} // namespace hotweave
