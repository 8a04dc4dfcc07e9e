// Extends a stale profile's counts to new blocks and edges, as a greedy
// stand-in for minimum-cost flow. A backward pass finds how much flow each node
// can still take in (its room). A forward pass then hands each node's surplus
// to its successors by water-filling: in proportion to the compiler's odds, up
// to each one's room.

#include "layout/counts/Inference.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace hotweave {
namespace {

/// A new block gets at least this share of what the compiler's odds would give
/// it: splitting hot code off costs far more than keeping cold code near.
constexpr double BenefitOfDoubt = 0.01;

class Completion {
public:
  Completion(FlowGraph &Flow, const std::vector<bool> &NodeIsKnown,
             const std::vector<bool> &EdgeIsKnown)
      : Flow(Flow), NodeIsKnown(NodeIsKnown), EdgeIsKnown(EdgeIsKnown),
        Order(Flow.forwardOrder()), Room(Order.size()), Surplus(Order.size()),
        IsDone(Order.size()) {}

  void run() {
    measureKnownNodes();
    for (uint32_t Node : reverse(Order))
      if (!NodeIsKnown[Node])
        for (uint32_t Jump : Flow.Out[Node])
          Room[Node] += Room[Flow.Edges[Jump].To];
    for (uint32_t Node : Order)
      distribute(Node);
  }

private:
  void measureKnownNodes() {
    for (auto [Node, Each] : enumerate(Flow.Nodes))
      Room[Node] = Surplus[Node] = Each.Count;
    auto Spend = [](double &Amount, double Part) {
      Amount = std::max(Amount - Part, 0.0);
    };
    Spend(Room.front(), Flow.EntryCount);
    for (const Graph::Edge &Jump : Flow.Edges) {
      Spend(Surplus[Jump.From], Jump.Count);
      Spend(Room[Jump.To], Jump.Count);
    }
  }

  void send(uint32_t Position, double Amount) {
    Graph::Edge &Jump = Flow.Edges[Position];
    addCount(Jump.Count, toCount(Amount));
    Room[Jump.To] = std::max(Room[Jump.To] - Amount, 0.0);
    if (!NodeIsKnown[Jump.To])
      Surplus[Jump.To] += Amount;
  }

  void distribute(uint32_t Node) {
    IsDone[Node] = true;
    double Whole = Surplus[Node], Left = Whole;
    SmallVector<uint32_t, 4> Open;
    for (uint32_t Jump : Flow.Out[Node]) {
      uint32_t To = Flow.Edges[Jump].To;
      // A back edge in new code gets its share without using up the surplus,
      // since all that enters a loop leaves it again.
      if (!NodeIsKnown[To] && IsDone[To])
        send(Jump, Whole * Flow.Probability[Jump]);
      else if (!EdgeIsKnown[Jump])
        Open.push_back(Jump);
    }
    // The edge with the least room for its probability fills first, and what
    // it cannot take is shared among the others.
    auto RoomOf = [&](uint32_t Jump) { return Room[Flow.Edges[Jump].To]; };
    stable_sort(Open, [&](uint32_t A, uint32_t B) {
      return RoomOf(A) / Flow.Probability[A] < RoomOf(B) / Flow.Probability[B];
    });
    double Odds = 0;
    for (uint32_t Jump : Open)
      Odds += Flow.Probability[Jump];
    double Unclaimed = Whole, AllOdds = Odds;
    for (uint32_t Jump : Open)
      Unclaimed -= std::min(Unclaimed, RoomOf(Jump));
    for (uint32_t Jump : Open) {
      double Chance = Flow.Probability[Jump];
      double Amount =
          std::min(RoomOf(Jump), Left * Chance / std::max(Odds, Chance));
      Left -= Amount;
      Odds -= Chance;
      if (!NodeIsKnown[Flow.Edges[Jump].To])
        Amount = std::max(Amount + Unclaimed * Chance / AllOdds,
                          Whole * Chance * BenefitOfDoubt);
      send(Jump, Amount);
    }
  }

  FlowGraph &Flow;
  const std::vector<bool> &NodeIsKnown, &EdgeIsKnown;
  std::vector<uint32_t> Order;
  /// What a node can still take in, and what it has yet to pass on.
  std::vector<double> Room, Surplus;
  std::vector<bool> IsDone;
};

} // namespace

void completeFlow(FlowGraph &Flow, const std::vector<bool> &NodeIsKnown,
                  const std::vector<bool> &EdgeIsKnown) {
  if (!Flow.Nodes.empty())
    Completion(Flow, NodeIsKnown, EdgeIsKnown).run();
  repairFlow(Flow);
}

} // namespace hotweave
