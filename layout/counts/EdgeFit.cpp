// Edge counts from block counts. Flow conservation settles what it can: where a
// block has one unknown edge on a side, that edge gets the remainder. The rest
// is iterative proportional fitting: starting from the compiler's odds, scale
// each block's outgoing edges to its count, then its incoming edges, and
// repeat.

#include "layout/counts/Inference.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include <optional>

using namespace llvm;

namespace hotweave {
namespace {

constexpr unsigned Sweeps = 40;

class EdgeFit {
public:
  EdgeFit(FlowGraph &Flow, const std::vector<bool> &IsKnown)
      : Flow(Flow), Counts(Flow.Nodes.size()), Edges(Flow.Edges.size()),
        IsSettled(Flow.Edges.size()) {
    for (auto [Node, Count] : enumerate(Counts))
      if (IsKnown[Node])
        Count = Flow.Nodes[Node].Count;
  }

  void run() {
    copyCounts();
    deduce();
    fitRest();
    for (auto [Jump, Count] : zip(Flow.Edges, Edges))
      Jump.Count = toCount(Count);
    for (auto [Node, Count] : enumerate(Counts))
      Flow.Nodes[Node].Count = toCount(Count.value_or(
          std::max(sum(Flow.In[Node]).all(), sum(Flow.Out[Node]).all())));
    Flow.EntryCount = Flow.Nodes.front().Count;
  }

private:
  /// The edges into a node, or those out of it.
  using Side = ArrayRef<uint32_t>;

  struct Sum {
    double Settled = 0, Open = 0;
    size_t OpenEdges = 0;

    double all() const { return Settled + Open; }
  };

  Sum sum(Side Jumps) const {
    Sum Result;
    for (uint32_t Jump : Jumps) {
      (IsSettled[Jump] ? Result.Settled : Result.Open) += Edges[Jump];
      Result.OpenEdges += !IsSettled[Jump];
    }
    return Result;
  }

  void settle(Side Jumps, double Count) {
    for (uint32_t Jump : Jumps)
      if (!IsSettled[Jump]) {
        IsSettled[Jump] = true;
        Edges[Jump] = Count;
      }
  }

  /// Settles the edges whose count equals a block's. This is done first,
  /// because the later steps subtract noisy counts, which is less reliable.
  void copyCounts() {
    for (auto [Node, Count] : enumerate(Counts))
      if (Count == 0.0) {
        settle(Flow.In[Node], 0);
        settle(Flow.Out[Node], 0);
      }
    for (auto [Node, Count] : enumerate(Counts))
      for (Side Jumps : {Side(Flow.In[Node]), Side(Flow.Out[Node])})
        if (Count && Jumps.size() == 1)
          settle(Jumps, *Count);
  }

  /// Returns whether anything was learnt.
  bool deduce(std::optional<double> &Count, Side Jumps) {
    Sum Known = sum(Jumps);
    if (!Count) {
      if (!Jumps.empty() && Known.OpenEdges == 0)
        Count = Known.Settled;
      return Count.has_value();
    }
    double Left = std::max(*Count - Known.Settled, 0.0);
    if (Known.OpenEdges == 0 || (Known.OpenEdges > 1 && Left > 0))
      return false;
    settle(Jumps, Left);
    return true;
  }

  void deduce() {
    std::vector<uint32_t> Order = Flow.forwardOrder();
    bool Learnt = true;
    for (unsigned Sweep = 0; Learnt && Sweep < Sweeps; ++Sweep) {
      Learnt = false;
      for (uint32_t Node : Order)
        for (Side Jumps :
             {Side(Flow.In[Node]), Side(Flow.Out[Node]), Side(Flow.In[Node])})
          Learnt |= deduce(Counts[Node], Jumps);
      std::reverse(Order.begin(), Order.end());
    }
  }

  void scale(Side Jumps, double Goal) {
    Sum Now = sum(Jumps);
    double Left = std::max(Goal - Now.Settled, 0.0), Odds = 0;
    for (uint32_t Jump : Jumps)
      Odds += IsSettled[Jump] ? 0 : Flow.Probability[Jump];
    for (uint32_t Jump : Jumps)
      if (!IsSettled[Jump])
        Edges[Jump] = Left * (Now.Open > 0 ? Edges[Jump] / Now.Open
                                           : Flow.Probability[Jump] / Odds);
  }

  /// Scales \p Jumps so that they sum to the node's count or, if that is
  /// unknown, to the sum of the edges on its \p Other side.
  void balance(uint32_t Node, Side Jumps, Side Other) {
    if (const std::optional<double> &Count = Counts[Node])
      scale(Jumps, *Count);
    else if (!Other.empty())
      scale(Jumps, sum(Other).all());
  }

  void fitRest() {
    std::vector<uint32_t> Order = Flow.forwardOrder();
    auto Forward = [&] {
      for (uint32_t Node : Order)
        balance(Node, Flow.Out[Node], Flow.In[Node]);
    };
    Forward();
    for (unsigned Sweep = 0; Sweep < Sweeps; ++Sweep) {
      for (uint32_t Node : reverse(Order))
        balance(Node, Flow.In[Node], Flow.Out[Node]);
      Forward();
    }
  }

  FlowGraph &Flow;
  std::vector<std::optional<double>> Counts;
  std::vector<double> Edges;
  std::vector<bool> IsSettled;
};

} // namespace

void fitEdges(FlowGraph &Flow, const std::vector<bool> &IsKnown) {
  EdgeFit(Flow, IsKnown).run();
}

} // namespace hotweave
