#include "utils/relink/Verification.h"
#include "layout/guide/GuideEffects.h"
#include "layout/guide/GuideMatcher.h"
#include "profile/Probes.h"
#include "profile/binding/FunctionNames.h"
#include "profile/support/Failure.h"
#include "utils/profiles/BoundProfiles.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <map>
#include <set>

using namespace llvm;

namespace hotweave {

static constexpr StringLiteral
    NoLto = "no LTO: the plugin never saw this code. Compile it with "
            "-flto=thin and link with 'hotweave flags --profile', or compile "
            "it with 'hotweave flags --compile --profile'",
    NoProfile = "the build was not given the profile: use 'hotweave flags "
                "--profile'",
    WrongProfile =
        "the wrong profile: it is from another program, or the build "
        "used another one, or none",
    OtherFlags = "other compiler flags, or very different source, than the "
                 "profiled build had",
    NoGuide =
        "the build was not given this guide: use 'hotweave flags --guide'",
    Unmovable = "the hot functions cannot be moved safely";

static Verdict skipped(const Twine &Reason, StringRef Cause) {
  return {Verdict::Skipped, Reason.str(), Cause};
}

/// Whether the block map shows the order that the pass says it made. Blocks
/// that branch relaxation added later are not part of that.
static bool keptItsOrder(const PlacedFunction &Placed) {
  std::set<uint64_t> Known;
  for (const BlockProfile &Block : Placed.Note->Blocks)
    Known.insert(Block.Id);
  std::vector<uint64_t> Order;
  for (const PlacedBlock &Block : Placed.Blocks)
    if (Known.count(Block.Id))
      Order.push_back(Block.Id);
  return hashOrder(Order) == Placed.Note->Order;
}

static Verdict judge(const PlacedFunction &Placed,
                     const FunctionProfile &Profiled) {
  if (!Placed.Note)
    return skipped(Placed.IsMapped
                       ? "compiled without the plugin"
                       : "native code without a block map; ordered only",
                   NoLto);
  const FunctionNote &Note = *Placed.Note;
  StringRef Reason = describe(Note.Result);
  if (Note.Result == Outcome::NoProfileGiven ||
      Note.Result == Outcome::Shuffled)
    return skipped(Reason, NoProfile);
  if (Note.Result == Outcome::NotProfiled)
    return skipped(Reason, WrongProfile);
  if (Note.ProfileName != Profiled.Name.hash() ||
      Note.ProfileCounts != Profiled.countsHash())
    return skipped("compiled with another profile of it", WrongProfile);
  if (Note.Result == Outcome::PoorMatch)
    return skipped(Reason, OtherFlags);
  if (!tookEffect(Note.Result))
    return skipped(Reason, Note.Result == Outcome::NotOptimized ? OtherFlags
                                                                : Unmovable);
  if (!keptItsOrder(Placed))
    return skipped("its blocks moved again after the plugin ran", OtherFlags);
  if (Note.Result == Outcome::Applied)
    return {Verdict::Applied, Reason.str()};
  return {Verdict::Stale, Reason.str(), OtherFlags};
}

static Expected<BlockMap> readMap(const Binary &File) {
  if (File.isStripped())
    return failure(File.path() + " is stripped; verify it before stripping");
  return BlockMap::read(File);
}

/// Judges each function with counts, and puts the largest share first.
static std::vector<Verdict>
judgeAll(const Profile &Bound,
         function_ref<Verdict(const FunctionProfile &)> Judge) {
  std::vector<Verdict> Verdicts;
  std::vector<double> Shares = functionShares(Bound);
  for (auto [Function, Share] : zip(Bound.Functions, Shares)) {
    if (Share == 0)
      continue;
    Verdict &Next = Verdicts.emplace_back(Judge(Function));
    Next.Function = &Function;
    Next.Share = Share;
  }
  stable_sort(Verdicts, [](auto &A, auto &B) { return A.Share > B.Share; });
  return Verdicts;
}

Expected<std::vector<Verdict>> verifyLayout(const Profile &Bound,
                                            const Binary &File) {
  Expected<BlockMap> Map = readMap(File);
  if (!Map)
    return Map.takeError();
  FunctionNames Names(*Map);
  std::multimap<uint64_t, const PlacedFunction *> Claims;
  for (const PlacedFunction &Placed : Map->functions())
    if (Placed.Note && Placed.Note->ProfileName)
      Claims.emplace(Placed.Note->ProfileName, &Placed);

  return judgeAll(Bound, [&](const FunctionProfile &Function) {
    std::vector<Verdict> Options;
    auto Consider = [&](const PlacedFunction &Placed) {
      Options.emplace_back(judge(Placed, Function)).Address = Placed.Address;
    };
    for (auto [Name, Placed] :
         make_range(Claims.equal_range(Function.Name.hash())))
      Consider(*Placed);
    for (const FunctionNames::Bearer &Named :
         Names.bearersOf(Function.Name.Name))
      Consider(Map->functions()[Named.Function]);
    Options.push_back(skipped("not in the binary: removed, inlined or renamed",
                              Claims.empty() ? WrongProfile : OtherFlags));
    return *min_element(Options,
                        [](auto &A, auto &B) { return A.Status < B.Status; });
  });
}

/// The functions compiled with the guide, as far as their probes show them.
static std::map<uint64_t, FunctionOutline> guidedIn(const BlockMap &Map,
                                                    const Guide &Advice) {
  std::map<uint64_t, FunctionOutline> Outlines;
  for (const PlacedFunction &Placed : Map.functions()) {
    if (!Placed.Note || Placed.Note->GuideHash != Advice.hash())
      continue;
    for (const BlockProfile &Block : Placed.Note->Blocks)
      for (const Probe &Each : Block.Probes) {
        FunctionOutline &Outline = Outlines[Each.Function];
        Outline.Origin.Key = Each.Function;
        if (ProbeLabel Label = ProbeLabel::unpack(Each.Label);
            Label.Kind == ProbeLabel::Block)
          Outline.BlockHashes[Label.Number] = Label.Tag;
      }
    for (const ProbeOrigin &Each : Placed.Note->Origins)
      if (auto Named = Outlines.find(Each.Key); Named != Outlines.end())
        Named->second.Origin = Each;
  }
  return Outlines;
}

Expected<std::vector<Verdict>> verifyGuide(const Profile &Bound,
                                           const Binary &File) {
  Expected<Guide> Advice = Guide::from(Bound);
  if (!Advice)
    return Advice.takeError();
  Expected<BlockMap> Map = readMap(File);
  if (!Map)
    return Map.takeError();
  std::set<uint64_t> Unchanged, Edited, GuidedNames;
  for (const auto &[Key, Outline] : guidedIn(*Map, *Advice)) {
    GuidedNames.insert(nameInProbeKey(Key));
    if (std::optional<GuideMatch> Match = matchGuide(*Advice, Outline))
      (Match->IsEdited ? Edited : Unchanged)
          .insert(Match->Recorded->Origin.Key);
  }

  return judgeAll(Bound, [&](const FunctionProfile &Function) -> Verdict {
    uint64_t Key = ownProbeKey(Function);
    if (!Key)
      return skipped("recorded without probes: native, optnone or PGO code",
                     NoLto);
    if (Unchanged.count(Key))
      return {Verdict::Applied, "optimised with its counts"};
    if (Edited.count(Key))
      return {
          Verdict::Stale,
          "edited since it was recorded; its other blocks keep their counts",
          OtherFlags};
    if (GuidedNames.count(nameInProbeKey(Key)))
      return skipped("its branches changed since it was recorded", OtherFlags);
    return skipped("removed, renamed, or compiled without this guide",
                   GuidedNames.empty() ? NoGuide : OtherFlags);
  });
}

std::array<Total, 3> totalsOf(ArrayRef<Verdict> Verdicts) {
  std::array<Total, 3> Sums;
  for (const Verdict &Each : Verdicts) {
    Sums[Each.Status].Share += Each.Share;
    ++Sums[Each.Status].Functions;
  }
  return Sums;
}

void printTotals(ArrayRef<Verdict> Verdicts, raw_ostream &Out) {
  for (auto [Name, Sum] : zip(StatusNames, totalsOf(Verdicts)))
    Out << formatv("{0,-8}{1,7:p1} of the profile, {2} function{3}\n", Name,
                   Sum.Share, Sum.Functions, Sum.Functions == 1 ? "" : "s");
}

bool ShareParser::parse(cl::Option &Option, StringRef Name, StringRef Text,
                        double &Share) {
  if (Text.getAsDouble(Share) || !(Share >= 0 && Share <= 100))
    return Option.error("takes a fraction or a percentage");
  if (Share > 1)
    Share /= 100;
  return false;
}

static StringRef likelyCause(ArrayRef<Verdict> Verdicts) {
  std::map<StringRef, double> Shares;
  for (const Verdict &Each : Verdicts)
    if (Each.Status == Verdict::Skipped)
      Shares[Each.LikelyCause] += Each.Share;
  if (Shares.empty())
    return "the profile has no counts";
  return max_element(Shares, less_second())->first;
}

Error requireShare(ArrayRef<Verdict> Verdicts, double Required,
                   StringRef BinaryPath) {
  // Shares are sums of rounded fractions, and all of them must reach 1.
  constexpr double RoundingSlack = 1e-9;
  std::array<Total, 3> Sums = totalsOf(Verdicts);
  double Effective = Sums[Verdict::Applied].Share + Sums[Verdict::Stale].Share;
  if (Effective + RoundingSlack >= Required)
    return Error::success();
  return failure(formatv("{0:p1} of the profile took effect in {1}, less than "
                         "the {2:p1} required\nlikely cause: {3}",
                         Effective, BinaryPath, Required,
                         likelyCause(Verdicts)));
}

} // namespace hotweave
