#include "utils/hotweave/profiles/show/FunctionDetail.h"
#include "layout/planning/Planner.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/profiles/ReadableNames.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hotweave {

std::vector<const FunctionProfile *> functionsNamed(const Profile &Bound,
                                                    StringRef Wanted) {
  auto IsWanted = [&](const FunctionName &Name) {
    return Name.Name == stableName(Wanted) || displayName(Name) == Wanted ||
           wholeName(Name.Name) == Wanted;
  };
  std::vector<const FunctionProfile *> Found;
  for (const FunctionProfile &Function : Bound.Functions)
    if (IsWanted(Function.Name) || any_of(Function.Aliases, IsWanted))
      Found.push_back(&Function);
  return Found;
}

json::Object identityJson(const FunctionProfile &Function) {
  return json::Object{{"name", jsonText(Function.Name.Name)},
                      {"source", jsonText(Function.Name.Source)},
                      {"entries", Function.EntryCount},
                      {"branches", Function.branchCount()},
                      {"samples", Function.sampleCount()}};
}

void printFunction(const FunctionProfile &Function, raw_ostream &Out) {
  FlowGraph Flow = flowOf(Function);
  Out << formatv("function {0}: {1} entries, {2} branch counts, {3} samples\n",
                 displayName(Function.Name), Function.EntryCount,
                 Function.branchCount(), Function.sampleCount());
  for (const FunctionName &Alias : Function.Aliases)
    Out << "  alias " << displayName(Alias) << '\n';
  for (auto [Node, Block] : enumerate(Function.Blocks)) {
    Out << formatv("  block {0}: {1} bytes, count {2}, {3} samples", Block.Id,
                   Block.Size, Flow.Nodes[Node].Count, Block.sampleCount());
    for (uint32_t Jump : Flow.Out[Node])
      Out << formatv(", to {0} x{1}", Function.Blocks[Flow.Edges[Jump].To].Id,
                     Flow.Edges[Jump].Count);
    for (const Call &Site : Block.Calls)
      if (!Site.Callee.Name.empty())
        Out << formatv(", calls {0} x{1}", displayName(Site.Callee),
                       Site.Count);
    Out << '\n';
  }
  printPlan(Function, Flow, planLayout(Flow), Out);
}

json::Value functionJson(const FunctionProfile &Function) {
  FlowGraph Flow = flowOf(Function);
  Plan Layout = planLayout(Flow);
  auto Ids = [&](ArrayRef<uint32_t> Nodes) {
    return json::Array(map_range(
        Nodes, [&](uint32_t Node) { return Function.Blocks[Node].Id; }));
  };
  json::Array Blocks, Chains;
  for (auto [Node, Block] : enumerate(Function.Blocks)) {
    json::Array Edges, Calls;
    for (uint32_t Jump : Flow.Out[Node]) {
      const Successor &Next = Block.Successors[Flow.SuccessorPosition[Jump]];
      Edges.push_back(json::Object{{"id", Next.Id},
                                   {"recorded", Next.Count},
                                   {"count", Flow.Edges[Jump].Count}});
    }
    for (const Call &Site : Block.Calls)
      Calls.push_back(json::Object{{"callee", jsonText(Site.Callee.Name)},
                                   {"recorded", Site.Count}});
    Blocks.push_back(
        json::Object{{"id", Block.Id},
                     {"size", Block.Size},
                     {"fingerprint", utohexstr(Block.Fingerprint, true)},
                     {"count", Flow.Nodes[Node].Count},
                     {"samples", Block.sampleCount()},
                     {"successors", std::move(Edges)},
                     {"calls", std::move(Calls)}});
  }
  for (const Chain &Each : Layout.Chains)
    Chains.push_back(json::Object{
        {"blocks", Ids(Each.Nodes)},
        {"density", Each.Heat ? json::Value(Each.Heat->value()) : nullptr}});

  json::Object Root = identityJson(Function);
  Root["blocks"] = std::move(Blocks);
  Root["chains"] = std::move(Chains);
  Root["order"] = Ids(ArrayRef(Layout.Order).take_front(Layout.HotCount));
  Root["cold"] = Ids(ArrayRef(Layout.Order).drop_front(Layout.HotCount));
  Root["score_before"] = scoreOrder(Flow, planUnchanged(Flow).Order);
  Root["score_after"] = scoreOrder(Flow, Layout.Order);
  return Root;
}

} // namespace hotweave
