// Finds out from a binary's notes and block map whether each function has the
// layout and the place that its profile asked for.

#include "layout/planning/FunctionOrder.h"
#include "profile/binding/FunctionNames.h"
#include "utils/hotweave/verify/Judging.h"
#include "llvm/ADT/DenseSet.h"
#include <map>

using namespace llvm;

namespace hotweave {

/// Whether the block map shows the order that the pass says it made. Blocks
/// that branch relaxation added later are not part of that.
static bool keptItsOrder(const PlacedFunction &Placed) {
  DenseSet<uint64_t> Known;
  for (const BlockProfile &Block : Placed.Note->unpack().Blocks)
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
  const NoteHeader &Note = *Placed.Note;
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

/// An order matters only for which functions are neighbours. So a function is
/// in place if it directly follows its predecessor in the order, or directly
/// precedes its successor.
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
  return Placed.Note &&
         Placed.Note->graph().graphHash() == Function.graphHash();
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
  // A build without a profile has the function too, if only its hashes differ.
  if (Options.empty()) {
    auto Lookalikes = Names.index().lookalikes(Function.Name.Name);
    for (const auto &Named : Lookalikes)
      if (const PlacedFunction &Placed = Map.functions()[Named.Function];
          Placed.Note && Placed.Note->Result == Outcome::NoProfileGiven &&
          sourceFit(Function.Name.Name, Function.File, Names.sourceOf(Named)) &&
          (Lookalikes.size() == 1 || hasGraphOf(Placed, Function)))
        Consider(Named.Function, judge(Placed, Function));
  }
  Options.push_back(skipped("not in the binary: removed, inlined or renamed",
                            Takers.empty() ? WrongProfile : OtherFlags));
  Options.back().IsOrdered = false;
  return *min_element(Options,
                      [](auto &A, auto &B) { return A.Status < B.Status; });
}

std::vector<Verdict> verifyLayout(const Profile &Bound, const BlockMap &Map) {
  LayoutCheck Check(Bound, Map);
  return judgeAll(Bound, [&](const FunctionProfile &Function) {
    return Check.verdictOn(Function);
  });
}

} // namespace hotweave
