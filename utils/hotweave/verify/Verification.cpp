#include "utils/hotweave/verify/Verification.h"
#include "layout/guide/GuideEffects.h"
#include "layout/guide/GuideMatcher.h"
#include "layout/planning/FunctionOrder.h"
#include "profile/Probes.h"
#include "profile/binding/FunctionNames.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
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

namespace {

/// Finds a profile's functions in a binary, and judges each one.
class LayoutCheck {
public:
  LayoutCheck(const Profile &Bound, const BlockMap &Map)
      : Map(Map), Names(Map), IsOrdered(Map.functions().size()) {
    for (auto [Position, Placed] : enumerate(Map.functions()))
      if (Placed.Note && Placed.Note->ProfileName)
        Takers[Placed.Note->ProfileName].push_back(Position);
    checkOrder(Bound);
  }

  Verdict verdictOn(const FunctionProfile &Function) const;

private:
  ArrayRef<size_t> takersOf(const FunctionProfile &Function) const;
  SmallVector<size_t> orderedFor(const FunctionProfile &Function) const;
  SmallVector<size_t> closestBearersOf(const FunctionProfile &Function) const;
  void checkOrder(const Profile &Bound);

  const BlockMap &Map;
  FunctionNames Names;
  /// By the hash of a profile's name, the functions that were given it.
  std::map<uint64_t, SmallVector<size_t, 1>> Takers;
  /// For each of Map.functions().
  std::vector<bool> IsOrdered;
};

} // namespace

ArrayRef<size_t> LayoutCheck::takersOf(const FunctionProfile &Function) const {
  auto Found = Takers.find(Function.Name.hash());
  if (Found == Takers.end())
    return {};
  return Found->second;
}

/// The functions that \p Function's lines in the order file stand for: those
/// that took its profile, or else those of its name that took none.
SmallVector<size_t>
LayoutCheck::orderedFor(const FunctionProfile &Function) const {
  SmallVector<size_t> Positions(takersOf(Function));
  if (Positions.empty())
    for (const auto &Named : Names.index().named(Function.Name.Name))
      if (const auto &Note = Map.functions()[Named.Function].Note;
          !Note || !Note->ProfileName)
        Positions.push_back(Named.Function);
  return Positions;
}

/// What an order gives is neighbours. So a function is in place if it directly
/// follows the one before it in the order, or directly precedes the one after.
/// Functions that the binary no longer has are passed over.
void LayoutCheck::checkOrder(const Profile &Bound) {
  std::vector<std::optional<size_t>> Rank(Map.functions().size());
  size_t Ranks = 0;
  for (size_t Profiled : orderFunctions(Bound)) {
    bool IsPresent = false;
    for (size_t Position : orderedFor(Bound.Functions[Profiled]))
      if (!Rank[Position]) {
        Rank[Position] = Ranks;
        IsPresent = true;
      }
    Ranks += IsPresent;
  }

  // Functions that share a rank lie together, and are judged together.
  for (size_t Begin = 0, End = 0; Begin < Rank.size(); Begin = End) {
    std::optional<size_t> Own = Rank[Begin];
    while (End < Rank.size() && Rank[End] == Own)
      ++End;
    if (!Own)
      continue;
    bool Follows = *Own > 0 && Begin > 0 && Rank[Begin - 1] == *Own - 1;
    bool Precedes = End < Rank.size() && Rank[End] == *Own + 1;
    std::fill(IsOrdered.begin() + Begin, IsOrdered.begin() + End,
              Follows || Precedes || Ranks == 1);
  }
}

static bool hasGraphOf(const PlacedFunction &Placed,
                       const FunctionProfile &Function) {
  if (!Placed.Note)
    return false;
  FunctionProfile Noted;
  Noted.Blocks = Placed.Note->Blocks;
  return Noted.graphHash() == Function.graphHash();
}

/// Whether \p Placed was laid out, and has the graph of \p Function.
static bool isLaidOutTwin(const PlacedFunction &Placed,
                          const FunctionProfile &Function) {
  return hasGraphOf(Placed, Function) && tookEffect(Placed.Note->Result);
}

/// The functions that have \p Function's name and fit it best, first by source
/// file and then by graph. A namesake from another file is never among them.
SmallVector<size_t>
LayoutCheck::closestBearersOf(const FunctionProfile &Function) const {
  const FunctionName &Name = Function.Name;
  ArrayRef<FunctionNames::Bearer> Bearers = Names.index().named(Name.Name);
  SmallVector<size_t> Closest;
  std::pair<unsigned, bool> BestFit;
  for (const auto &Named : Bearers) {
    StringRef Source = Names.sourceOf(Named);
    if (!sourceFit(Name.Name, Name.Source, Source))
      continue;
    // A name that had no namesake has no source, but its file is still a hint.
    StringRef Hint = Name.Source.empty() ? Function.File : Name.Source;
    std::pair Fit(sourceFit(Name.Name, Hint, Source).value_or(0),
                  Bearers.size() > 1 &&
                      hasGraphOf(Map.functions()[Named.Function], Function));
    if (Fit > BestFit)
      Closest.clear();
    BestFit = std::max(BestFit, Fit);
    if (Fit == BestFit)
      Closest.push_back(Named.Function);
  }
  return Closest;
}

Verdict LayoutCheck::verdictOn(const FunctionProfile &Function) const {
  std::vector<Verdict> Options;
  auto Consider = [&](size_t Position, Verdict Option) {
    Option.Address = Map.functions()[Position].Address;
    Option.IsOrdered = IsOrdered[Position];
    Options.push_back(std::move(Option));
  };
  for (size_t Position : takersOf(Function))
    Consider(Position, judge(Map.functions()[Position], Function));
  for (size_t Position : closestBearersOf(Function))
    Consider(Position, judge(Map.functions()[Position], Function));
  // Once their hashes have changed, nothing tells such twins apart.
  if (Options.empty())
    for (const auto &Named : Names.index().lookalikes(Function.Name.Name))
      if (isLaidOutTwin(Map.functions()[Named.Function], Function))
        Consider(Named.Function,
                 {Verdict::Stale,
                  "laid out from the profile of another instance with the "
                  "same code",
                  OtherFlags});
  Options.push_back(skipped("not in the binary: removed, inlined or renamed",
                            Takers.empty() ? WrongProfile : OtherFlags));
  Options.back().IsOrdered = false;
  return *min_element(Options,
                      [](auto &A, auto &B) { return A.Status < B.Status; });
}

Expected<std::vector<Verdict>> verifyLayout(const Profile &Bound,
                                            const Binary &File) {
  Expected<BlockMap> Map = readMap(File);
  if (!Map)
    return Map.takeError();
  LayoutCheck Check(Bound, *Map);
  return judgeAll(Bound, [&](const FunctionProfile &Function) {
    return Check.verdictOn(Function);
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

std::optional<Total> orderedTotal(ArrayRef<Verdict> Verdicts) {
  if (!Verdicts.empty() && !Verdicts.front().IsOrdered.has_value())
    return std::nullopt;
  Total Sum;
  for (const Verdict &Each : Verdicts)
    if (Each.IsOrdered.value_or(false)) {
      Sum.Share += Each.Share;
      ++Sum.Functions;
    }
  return Sum;
}

void printTotals(ArrayRef<Verdict> Verdicts, raw_ostream &Out) {
  auto Print = [&](StringRef Name, const Total &Sum) {
    Out << formatv("{0,-8}{1,7:p1} of the profile, {2} function{3}\n", Name,
                   Sum.Share, Sum.Functions, Sum.Functions == 1 ? "" : "s");
  };
  for (auto [Name, Sum] : zip(StatusNames, totalsOf(Verdicts)))
    Print(Name, Sum);
  if (std::optional<Total> Ordered = orderedTotal(Verdicts))
    Print("ordered", *Ordered);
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
