#include "layout/planning/Planner.h"
#include "profile/support/Counts.h"
#include "profile/support/StableHash.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include <numeric>

using namespace llvm;

namespace hotweave {

/// A smaller cold part saves less than the far jump to it costs.
static constexpr uint64_t MinColdBytes = 8;
/// A block is cold if it runs at most once in this many entries. Such blocks,
/// like set-up on the first call, only dilute the hot part.
static constexpr uint64_t EntriesPerColdRun = 10000;
/// A loop is aligned if it is jumped back to this many times for each time
/// that the function is entered or the padding is run through.
static constexpr double MinTripsToAlign = 8;

/// Moves the nodes that \p IsCold names to the end, as far as that is allowed.
static void split(const FlowGraph &Flow, const PlanSettings &Settings,
                  std::vector<bool> IsCold, Plan &Layout) {
  size_t Count = Flow.Nodes.size();
  // The exception table holds one base address for all landing pads.
  bool KeepPads = false;
  for (size_t Node = 0; Node < Count; ++Node) {
    if (Node == 0 || !Settings.Split ||
        (!Settings.Pinned.empty() && Settings.Pinned[Node]))
      IsCold[Node] = false;
    KeepPads |= Flow.IsLandingPad[Node] && !IsCold[Node];
  }
  uint64_t ColdBytes = 0;
  for (size_t Node = 0; Node < Count; ++Node) {
    if (KeepPads && Flow.IsLandingPad[Node])
      IsCold[Node] = false;
    if (IsCold[Node])
      addCount(ColdBytes, Flow.Nodes[Node].Size);
  }

  Layout.HotCount = Count;
  if (ColdBytes >= MinColdBytes)
    Layout.HotCount =
        std::stable_partition(Layout.Order.begin(), Layout.Order.end(),
                              [&](uint32_t Node) { return !IsCold[Node]; }) -
        Layout.Order.begin();
}

static std::vector<uint32_t> positionsIn(const Plan &Layout) {
  std::vector<uint32_t> Positions(Layout.Order.size());
  for (auto [Position, Node] : enumerate(Layout.Order))
    Positions[Node] = Position;
  return Positions;
}

static void alignLoops(const FlowGraph &Flow, Plan &Layout) {
  std::vector<uint32_t> Position = positionsIn(Layout);
  for (size_t I = 1; I < Layout.HotCount; ++I) {
    uint32_t Node = Layout.Order[I];
    double Back = 0, Through = 0;
    for (uint32_t Each : Flow.In[Node]) {
      const Graph::Edge &Jump = Flow.Edges[Each];
      if (Position[Jump.From] >= I)
        Back += Jump.Count;
      else if (Position[Jump.From] + 1 == I)
        Through += Jump.Count;
    }
    Layout.Aligned[Node] =
        Back >=
        MinTripsToAlign * std::max({Through, double(Flow.EntryCount), 1.0});
  }
}

Plan planUnchanged(const FlowGraph &Flow) {
  Plan Layout;
  Layout.HotCount = Flow.Nodes.size();
  Layout.Order.resize(Layout.HotCount);
  Layout.Aligned.resize(Layout.HotCount);
  std::iota(Layout.Order.begin(), Layout.Order.end(), 0);
  return Layout;
}

Plan planLayout(const FlowGraph &Flow, const PlanSettings &Settings) {
  Plan Layout = planUnchanged(Flow);
  if (none_of(Flow.Nodes, [](const Graph::Node &Each) { return Each.Count; }))
    return Layout;
  Layout.Chains = computeChains(Flow);
  Layout.Order = concatenate(Layout.Chains);
  std::vector<bool> IsCold;
  IsCold.reserve(Flow.Nodes.size());
  for (const Graph::Node &Each : Flow.Nodes)
    IsCold.push_back(Each.Count <= Flow.EntryCount / EntriesPerColdRun);
  split(Flow, Settings, std::move(IsCold), Layout);
  alignLoops(Flow, Layout);
  return Layout;
}

Plan planAtRandom(const FlowGraph &Flow, const PlanSettings &Settings,
                  uint64_t Seed) {
  Plan Layout = planUnchanged(Flow);
  StableHash Stream;
  auto Below = [&](uint64_t Limit) { return Stream.add(Seed).value() % Limit; };
  for (size_t I = 2; I < Layout.Order.size(); ++I)
    std::swap(Layout.Order[I], Layout.Order[1 + Below(I)]);

  // One draw decides for all landing pads. They are split off only if all are
  // cold, which separate draws would hardly ever give.
  bool PadsAreCold = Below(2);
  uint64_t ColdQuarters = Below(5);
  std::vector<bool> IsCold;
  for (size_t Node = 0; Node < Flow.Nodes.size(); ++Node) {
    IsCold.push_back(Flow.IsLandingPad[Node] ? PadsAreCold
                                             : Below(4) < ColdQuarters);
    Layout.Aligned[Node] = Node != 0 && Below(8) == 0;
  }
  split(Flow, Settings, std::move(IsCold), Layout);
  return Layout;
}

double takenBranches(const FlowGraph &Flow, const Plan &Layout) {
  // An edge falls through if no code lies between its ends.
  std::vector<uint32_t> Position = positionsIn(Layout);
  std::vector<uint32_t> FilledBefore(Position.size() + 1);
  for (auto [I, Node] : enumerate(Layout.Order))
    FilledBefore[I + 1] = FilledBefore[I] + (Flow.Nodes[Node].Size != 0);
  double Taken = 0;
  for (const Graph::Edge &Jump : Flow.Edges) {
    uint32_t Next = Position[Jump.From] + 1, To = Position[Jump.To];
    if (To < Next || FilledBefore[To] != FilledBefore[Next] ||
        (Next <= Layout.HotCount) != (To < Layout.HotCount))
      Taken += Jump.Count;
  }
  return Taken;
}

uint64_t hotBytes(const FlowGraph &Flow, const Plan &Layout) {
  uint64_t Bytes = 0;
  for (uint32_t Node : ArrayRef(Layout.Order).take_front(Layout.HotCount))
    addCount(Bytes, Flow.Nodes[Node].Size);
  return Bytes;
}

void printPlan(const FunctionProfile &Function, const FlowGraph &Flow,
               const Plan &Layout, raw_ostream &Out) {
  auto PrintIds = [&](ArrayRef<uint32_t> Nodes) {
    for (uint32_t Node : Nodes)
      Out << ' ' << Function.Blocks[Node].Id;
    Out << '\n';
  };
  for (const Chain &Each : Layout.Chains) {
    if (Each.Heat)
      Out << "  chain, density " << format("%.4g", Each.Heat->value()) << ':';
    else
      Out << "  chain, cold:";
    PrintIds(Each.Nodes);
  }
  ArrayRef<uint32_t> Order = Layout.Order;
  Out << "  order:";
  PrintIds(Order.take_front(Layout.HotCount));
  if (Layout.HotCount < Order.size()) {
    Out << "  cold part:";
    PrintIds(Order.drop_front(Layout.HotCount));
  }
  Out << formatv("  score: {0:f1} before, {1:f1} after\n",
                 scoreOrder(Flow, planUnchanged(Flow).Order),
                 scoreOrder(Flow, Order));
}

} // namespace hotweave
