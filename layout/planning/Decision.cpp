#include "layout/planning/Decision.h"
#include "layout/matching/Replay.h"
#include "layout/planning/FunctionOrder.h"
#include "profile/Probes.h"
#include "profile/SameFunction.h"
#include "profile/support/StableHash.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace hotweave {

uint64_t Decision::codeHash() const {
  StableHash Hash;
  Hash.add(Place).add(Marker).add(Layout.has_value());
  if (!Layout)
    return Hash.value();
  Hash.add(Layout->HotCount);
  for (uint32_t Node : Layout->Order)
    Hash.add(Node).add(bool(Layout->Aligned[Node])).add(Favoured[Node]);
  return Hash.value();
}

std::vector<uint32_t> favouredTargets(const FlowGraph &Flow,
                                      const Plan &Layout) {
  std::vector<uint32_t> Favoured(Layout.Order.size(), NoFavouredTarget);
  for (auto [Position, Node] : enumerate(Layout.Order)) {
    if (Flow.Out[Node].size() != 2)
      continue;
    const Graph::Edge &First = Flow.Edges[Flow.Out[Node][0]];
    const Graph::Edge &Second = Flow.Edges[Flow.Out[Node][1]];
    size_t Next = Position + 1;
    bool EndsPart = Next == Layout.HotCount || Next == Layout.Order.size();
    bool FallsThrough = !EndsPart && (Layout.Order[Next] == First.To ||
                                      Layout.Order[Next] == Second.To);
    if (!FallsThrough && First.Count != Second.Count)
      Favoured[Node] = First.Count > Second.Count ? First.To : Second.To;
  }
  return Favoured;
}

Decision decideByMatch(const FunctionFacts &Function, const Match &Found,
                       const DecisionSettings &Settings) {
  Decision Made;
  Made.Label.Result = Found.Result;
  if (!Found.Profiled)
    return Made;
  Made.Label.ProfileName = Found.Profiled->Name.hash();
  Made.Label.ProfileCounts = Found.Profiled->countsHash();
  // lld applies an order file within each output section, so hot functions
  // must join native code in `.text`. Without one, `.text.hot` groups them.
  if (!Function.HasOwnSection)
    Made.Place = Settings.HasOrderFile ? Decision::Text : Decision::HotText;
  if (!Found.Flow)
    return Made;
  if (Function.Obstacle) {
    Made.Label.Result = *Function.Obstacle;
    return Made;
  }
  PlanSettings Limits = Function.Limits;
  Limits.Split &= Settings.Split;
  FlowGraph Flow = *Found.Flow;
  if (Found.Result == Outcome::AppliedStale) {
    if (hasProbes(Found.Profiled->Blocks) && hasProbes(Function.Present.Blocks))
      addReplayedCounts(Flow, *Found.Profiled, Function.Present);
    if (Function.IsGuided)
      addGuidedCounts(Flow, Function.Present);
  }
  Plan &Layout = Made.Layout.emplace(planLayout(Flow, Limits));
  if (!Settings.AlignLoops)
    Layout.Aligned.assign(Layout.Aligned.size(), false);
  Made.Favoured = favouredTargets(Flow, Layout);
  return Made;
}

/// LLVM starts a name that was given with `asm("...")` with this byte.
static StringRef withoutEscape(StringRef Symbol) {
  Symbol.consume_front("\1");
  return Symbol;
}

Expected<Match> Decider::match(const FunctionFacts &Function) {
  auto Candidates = findProfiles(*Reader, withoutEscape(Function.Symbol),
                                 Module.Source, Function.Present.graphHash());
  if (!Candidates)
    return Candidates.takeError();
  if (!Candidates->empty())
    return matchByName(Function.Present, std::move(*Candidates));

  if (!Orphans) {
    StringSet<> Names;
    for (StringRef Symbol : Module.Symbols)
      Names.insert(nameWithoutDrift(withoutEscape(Symbol)));
    if (Error Cause = findOrphans(*Reader, Module.Source, [&](StringRef Name) {
                        return Names.contains(nameWithoutDrift(Name));
                      }).moveInto(Orphans))
      return Cause;
  }
  return matchRenamed(Function.Present, *Orphans);
}

Expected<Decision> Decider::decide(const FunctionFacts &Function) {
  if (!Reader)
    return Decision();
  Expected<Match> Found = match(Function);
  if (!Found)
    return Found.takeError();
  Decision Made = decideByMatch(Function, *Found, Settings);
  if (Made.Place != Decision::Unchanged &&
      !isOrderedBySymbol(*Found->Profiled, Function.Symbol))
    Made.Marker = orderMarker(Found->Profiled->Name);
  if (!Found->Profiled && Function.IsHotByGuide && Settings.HasOrderFile)
    Made.Marker = GuidedMarker;
  return Made;
}

} // namespace hotweave
