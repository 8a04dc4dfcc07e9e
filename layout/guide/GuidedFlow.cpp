#include "layout/guide/GuidedFlow.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

using namespace llvm;

namespace hotweave {

namespace {

/// The edges that cross the border of a loop.
struct Border {
  SmallVector<uint32_t> Entries, Exits;
};

} // namespace

static Border borderOf(const FlowGraph &Flow, ArrayRef<uint32_t> Loop) {
  DenseSet<uint32_t> Inside(from_range, Loop);
  Border Result;
  for (uint32_t Node : Loop) {
    for (uint32_t Jump : Flow.In[Node])
      if (!Inside.contains(Flow.Edges[Jump].From))
        Result.Entries.push_back(Jump);
    for (uint32_t Jump : Flow.Out[Node])
      if (!Inside.contains(Flow.Edges[Jump].To))
        Result.Exits.push_back(Jump);
  }
  return Result;
}

/// The sum of the \p Counts of the nodes that only \p Jumps lead to.
static uint64_t countBehind(const FlowGraph &Flow, ArrayRef<uint32_t> Jumps,
                            ArrayRef<uint64_t> Counts) {
  SmallDenseMap<uint32_t, size_t> Arrivals;
  uint64_t Sum = 0;
  for (uint32_t Jump : Jumps)
    if (uint32_t To = Flow.Edges[Jump].To; ++Arrivals[To] == Flow.In[To].size())
      addCount(Sum, Counts[To]);
  return Sum;
}

void restoreLostCounts(FlowGraph &Flow, const std::vector<bool> &IsKnown,
                       const LoopNest &Loops) {
  std::vector<uint64_t> Least;
  Least.reserve(Flow.Nodes.size());
  for (const Graph::Node &Each : Flow.Nodes)
    Least.push_back(Each.Count);
  std::vector<uint32_t> Order = Flow.forwardOrder();
  // The block before a loop is often empty, and so is the first to lose its
  // probe. It ran whenever the loop was left.
  DenseMap<uint32_t, SmallVector<uint32_t>> ExitsBehind;
  for (ArrayRef<uint32_t> Loop : make_second_range(Loops))
    if (Border Around = borderOf(Flow, Loop); Around.Entries.size() == 1)
      append_range(ExitsBehind[Flow.Edges[Around.Entries.front()].From],
                   Around.Exits);
  // A block ran whenever one did that only it leads to.
  for (uint32_t Node : reverse(Order)) {
    SmallVector<uint32_t> Jumps = ExitsBehind.lookup(Node);
    append_range(Jumps, Flow.Out[Node]);
    Least[Node] = std::max(Least[Node], countBehind(Flow, Jumps, Least));
  }
  // So it did whenever one ran that leads only to it.
  for (uint32_t Node : Order) {
    uint64_t Sum = 0;
    for (uint32_t Jump : Flow.In[Node])
      if (uint32_t From = Flow.Edges[Jump].From;
          From != Node && Flow.Out[From].size() == 1)
        addCount(Sum, Least[From]);
    Least[Node] = std::max(Least[Node], Sum);
    if (IsKnown[Node])
      Flow.Nodes[Node].Count = Least[Node];
  }
}

/// Scales \p Jumps to the sum \p Total. If none was seen taken, they go by the
/// compiler's odds and by how often their ends ran.
static void share(FlowGraph &Flow, ArrayRef<uint32_t> Jumps, double Total) {
  bool WasSeen =
      any_of(Jumps, [&](uint32_t Jump) { return Flow.Edges[Jump].Count; });
  auto Part = [&](uint32_t Jump) -> double {
    const Graph::Edge &Edge = Flow.Edges[Jump];
    if (WasSeen)
      return Edge.Count;
    return Flow.Probability[Jump] * (Flow.Nodes[Edge.From].Count + 1.0) *
           (Flow.Nodes[Edge.To].Count + 1.0);
  };
  double Parts = 0;
  for (uint32_t Jump : Jumps)
    Parts += Part(Jump);
  // Rounding up keeps a rare exit open.
  for (uint32_t Jump : Jumps)
    Flow.Edges[Jump].Count = toCount(std::ceil(Total * (Part(Jump) / Parts)));
}

/// Returns the flow that enters.
static double balanceLoop(FlowGraph &Flow, ArrayRef<uint32_t> Loop) {
  auto [Entries, Exits] = borderOf(Flow, Loop);
  double Entered = 0;
  for (uint32_t Jump : Entries)
    Entered += Flow.Edges[Jump].Count;
  share(Flow, Exits, std::max(Entered, 1.0));
  return Entered;
}

void conserveFlow(FlowGraph &Flow, const LoopNest &Loops) {
  for (uint32_t Node : Flow.forwardOrder()) {
    double Arrives = 0;
    if (auto Loop = Loops.find(Node); Loop != Loops.end())
      Arrives = std::max<double>(balanceLoop(Flow, Loop->second),
                                 Flow.Nodes[Node].Count);
    else
      for (uint32_t Jump : Flow.In[Node])
        Arrives += Flow.Edges[Jump].Count;
    // What was not seen entered keeps its own counts.
    if (Arrives > 0)
      share(Flow, Flow.Out[Node], Arrives);
  }
}

} // namespace hotweave
