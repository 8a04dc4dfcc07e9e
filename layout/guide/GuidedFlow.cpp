#include "layout/guide/GuidedFlow.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

using namespace llvm;

namespace hotweave {

void restoreLostCounts(FlowGraph &Flow, const std::vector<bool> &IsKnown) {
  std::vector<uint64_t> Least;
  Least.reserve(Flow.Nodes.size());
  for (const Graph::Node &Each : Flow.Nodes)
    Least.push_back(Each.Count);
  std::vector<uint32_t> Order = Flow.forwardOrder();
  // A block ran whenever one did that only it leads to.
  for (uint32_t Node : reverse(Order)) {
    uint64_t Sum = 0;
    for (uint32_t Jump : Flow.Out[Node])
      if (uint32_t To = Flow.Edges[Jump].To; Flow.In[To].size() == 1)
        addCount(Sum, Least[To]);
    Least[Node] = std::max(Least[Node], Sum);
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
  DenseSet<uint32_t> Inside(from_range, Loop);
  SmallVector<uint32_t> Exits;
  double Entered = 0;
  for (uint32_t Node : Loop) {
    for (uint32_t Jump : Flow.In[Node])
      if (!Inside.contains(Flow.Edges[Jump].From))
        Entered += Flow.Edges[Jump].Count;
    for (uint32_t Jump : Flow.Out[Node])
      if (!Inside.contains(Flow.Edges[Jump].To))
        Exits.push_back(Jump);
  }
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
