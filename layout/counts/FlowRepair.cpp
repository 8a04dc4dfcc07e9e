// Restores flow conservation with local rules. A block's only incoming or
// outgoing edge carries its whole count. A block that ran but was never seen to
// leave, or to be entered, gets its likeliest edge.

#include "layout/counts/Inference.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace hotweave {
namespace {

class Repair {
public:
  explicit Repair(FlowGraph &Flow)
      : Flow(Flow), Order(Flow.forwardOrder()), Rank(Order.size()),
        Inflow(Order.size()), Outflow(Order.size()) {
    for (auto [Position, Node] : enumerate(Order))
      Rank[Node] = Position;
    for (const Graph::Edge &Jump : Flow.Edges) {
      addCount(Outflow[Jump.From], Jump.Count);
      addCount(Inflow[Jump.To], Jump.Count);
    }
    addCount(Inflow.front(), Flow.EntryCount);
    Flow.raiseNodeCounts();
  }

  void run() {
    for (uint32_t Node : reverse(Order))
      if (Node != 0 && Flow.In[Node].size() == 1)
        raise(Flow.In[Node].front(), missingIn(Node));
    for (uint32_t Node : Order)
      pushForward(Node);
    for (uint32_t Node : reverse(Order))
      pullBackward(Node);
    addCount(Flow.EntryCount, missingIn(0));
  }

private:
  uint64_t missingIn(uint32_t Node) const {
    return std::max(Flow.Nodes[Node].Count, Inflow[Node]) - Inflow[Node];
  }
  uint64_t missingOut(uint32_t Node) const {
    return std::max(Flow.Nodes[Node].Count, Outflow[Node]) - Outflow[Node];
  }

  void raise(uint32_t Position, uint64_t Amount) {
    Graph::Edge &Jump = Flow.Edges[Position];
    addCount(Jump.Count, Amount);
    addCount(Outflow[Jump.From], Amount);
    addCount(Inflow[Jump.To], Amount);
    uint64_t &From = Flow.Nodes[Jump.From].Count,
             &To = Flow.Nodes[Jump.To].Count;
    From = std::max(From, Outflow[Jump.From]);
    To = std::max(To, Inflow[Jump.To]);
  }

  void pushForward(uint32_t Node) {
    const auto &Edges = Flow.Out[Node];
    if (Edges.size() == 1)
      return raise(Edges.front(), missingOut(Node));
    // If this node lacks outflow and a successor lacks inflow, the unrecorded
    // edge between them is what is missing.
    for (uint32_t Jump : Edges)
      if (Flow.Edges[Jump].Count == 0)
        raise(Jump, std::min(missingOut(Node), missingIn(Flow.Edges[Jump].To)));
    if (Outflow[Node] != 0 || Edges.empty())
      return;
    auto Likelihood = [&](uint32_t Jump) {
      uint32_t To = Flow.Edges[Jump].To;
      return std::tuple(To != Node, Flow.Nodes[To].Count != 0,
                        Flow.Probability[Jump]);
    };
    raise(*max_element(Edges,
                       [&](uint32_t A, uint32_t B) {
                         return Likelihood(A) < Likelihood(B);
                       }),
          missingOut(Node));
  }

  /// If a block ran but no forward edge into it has a count, gives a count to
  /// the likeliest one. Repeating this connects the block to the entry.
  void pullBackward(uint32_t Node) {
    SmallVector<uint32_t, 4> Forward;
    for (uint32_t Jump : Flow.In[Node])
      if (Rank[Flow.Edges[Jump].From] < Rank[Node])
        Forward.push_back(Jump);
    if (Forward.empty() || Flow.Nodes[Node].Count == 0 ||
        any_of(Forward, [&](uint32_t Jump) { return Flow.Edges[Jump].Count; }))
      return;
    auto Likelihood = [&](uint32_t Jump) {
      uint32_t From = Flow.Edges[Jump].From;
      return std::tuple(missingOut(From), Flow.Nodes[From].Count,
                        Flow.Probability[Jump]);
    };
    raise(*max_element(Forward,
                       [&](uint32_t A, uint32_t B) {
                         return Likelihood(A) < Likelihood(B);
                       }),
          std::max<uint64_t>(missingIn(Node), 1));
  }

  FlowGraph &Flow;
  std::vector<uint32_t> Order, Rank;
  std::vector<uint64_t> Inflow, Outflow;
};

} // namespace

void repairFlow(FlowGraph &Flow) {
  if (!Flow.Nodes.empty())
    Repair(Flow).run();
}

} // namespace hotweave
