#include "profile/counting/CountGraph.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/Sequence.h"
#include <cmath>

using namespace llvm;

namespace hotweave {
namespace {

struct Ends {
  unsigned From, To;
};

/// Numbers the nodes from zero, with OutsideNode first, and groups those that
/// Uncountable edges join.
struct DenseGraph {
  explicit DenseGraph(ArrayRef<CountEdge> Given) {
    DenseMap<uint64_t, unsigned> Numbers = {{OutsideNode, 0}};
    auto NumberOf = [&](uint64_t Node) {
      return Numbers.try_emplace(Node, Numbers.size()).first->second;
    };
    for (const CountEdge &Each : Given)
      Edges.push_back({NumberOf(Each.From), NumberOf(Each.To)});
    Nodes = Numbers.size();
    Groups.grow(Nodes);
    for (auto [Each, Dense] : zip_equal(Given, Edges))
      if (Each.Kind == CountEdge::Uncountable)
        Groups.join(Dense.From, Dense.To);
  }

  std::vector<Ends> Edges;
  unsigned Nodes = 0;
  IntEqClasses Groups;
};

/// Finds open edges by the conservation of flow. Its sums are unsigned and wrap
/// around, since a program can overwrite its counters with anything.
class Balancer {
public:
  Balancer(ArrayRef<Ends> Edges, size_t NodeCount,
           MutableArrayRef<uint64_t> Counts,
           function_ref<bool(size_t)> IsUnknown);

  /// Solves each edge that is the last open one at a node.
  void peelLeaves();
  /// Gives a value to each edge that peeling leaves open.
  void shareOutCycles();

private:
  struct Node {
    /// Inflow less outflow, over the edges that are known.
    uint64_t Excess = 0;
    SmallVector<unsigned, 2> Unknowns;
    unsigned Open = 0;
  };

  void close(unsigned Edge, uint64_t Count);
  double supplyOf(unsigned Edge) const {
    return std::max(0.0, double(int64_t(Nodes[Edges[Edge].From].Excess)));
  }
  double demandOf(unsigned Edge) const {
    return std::max(0.0, -double(int64_t(Nodes[Edges[Edge].To].Excess)));
  }
  uint64_t shareOf(unsigned Edge) const;

  ArrayRef<Ends> Edges;
  MutableArrayRef<uint64_t> Counts;
  std::vector<Node> Nodes;
  std::vector<bool> IsOpen;
  /// The nodes that may have become leaves.
  std::vector<unsigned> Pending;
};

} // namespace

void chooseSpanningTree(MutableArrayRef<CountEdge> Edges,
                        ArrayRef<double> Costs) {
  // This is Kruskal's algorithm, starting from the Uncountable edges.
  DenseGraph Graph(Edges);
  auto Order = to_vector(seq(Edges.size()));
  stable_sort(Order, [&](size_t A, size_t B) { return Costs[A] > Costs[B]; });
  for (size_t Edge : Order) {
    auto [From, To] = Graph.Edges[Edge];
    if (Graph.Groups.findLeader(From) == Graph.Groups.findLeader(To))
      continue;
    Graph.Groups.join(From, To);
    Edges[Edge].Kind = CountEdge::Derived;
  }
}

Balancer::Balancer(ArrayRef<Ends> Edges, size_t NodeCount,
                   MutableArrayRef<uint64_t> Counts,
                   function_ref<bool(size_t)> IsUnknown)
    : Edges(Edges), Counts(Counts), Nodes(NodeCount), IsOpen(Edges.size()) {
  for (auto [Edge, Each] : enumerate(Edges)) {
    Nodes[Each.From].Excess -= Counts[Edge];
    Nodes[Each.To].Excess += Counts[Edge];
    if (!IsUnknown(Edge))
      continue;
    IsOpen[Edge] = true;
    for (unsigned End : {Each.From, Each.To}) {
      Nodes[End].Unknowns.push_back(Edge);
      ++Nodes[End].Open;
    }
  }
  append_range(Pending, seq<unsigned>(NodeCount));
}

void Balancer::close(unsigned Edge, uint64_t Count) {
  Counts[Edge] = Count;
  IsOpen[Edge] = false;
  auto [From, To] = Edges[Edge];
  Nodes[From].Excess -= Count;
  Nodes[To].Excess += Count;
  for (unsigned End : {From, To}) {
    --Nodes[End].Open;
    Pending.push_back(End);
  }
}

void Balancer::peelLeaves() {
  while (!Pending.empty()) {
    unsigned Number = Pending.back();
    Pending.pop_back();
    const Node &Leaf = Nodes[Number];
    if (Leaf.Open != 1)
      continue;
    unsigned Edge =
        *find_if(Leaf.Unknowns, [&](unsigned Each) { return IsOpen[Each]; });
    close(Edge, Edges[Edge].From == Number ? Leaf.Excess : -Leaf.Excess);
  }
}

/// Divides what is left at the edge's source by what its targets still lack.
uint64_t Balancer::shareOf(unsigned Edge) const {
  constexpr double Largest = 0x1p62;
  double Own = demandOf(Edge), All = 0;
  if (Own == 0)
    return 0;
  for (unsigned Other : Nodes[Edges[Edge].From].Unknowns)
    if (IsOpen[Other] && Edges[Other].From == Edges[Edge].From)
      All += demandOf(Other);
  return std::llround(std::min({supplyOf(Edge) * Own / All, Own, Largest}));
}

void Balancer::shareOutCycles() {
  auto CloseAll = [&](auto IsChosen) {
    for (unsigned Edge = 0; Edge < Edges.size(); ++Edge)
      if (IsOpen[Edge] && IsChosen(Edge)) {
        close(Edge, shareOf(Edge));
        peelLeaves();
      }
  };
  // Blocks that never ran break most cycles, and with no guessing. The edges to
  // the outside wait, because they may be negative.
  CloseAll([&](unsigned Edge) {
    return Edges[Edge].To != OutsideNode && demandOf(Edge) == 0;
  });
  CloseAll([&](unsigned Edge) {
    return Edges[Edge].To != OutsideNode && supplyOf(Edge) == 0;
  });
  CloseAll([](unsigned) { return true; });
}

std::vector<int64_t> solveCounts(ArrayRef<CountEdge> Edges,
                                 ArrayRef<uint64_t> Counters) {
  std::vector<uint64_t> Counts(Edges.size());
  for (auto [Each, Count] : zip_equal(Edges, Counts))
    if (Each.Kind == CountEdge::Counted)
      Count = Counters.consume_front();

  // With each group contracted to one node, the Derived edges form a tree.
  DenseGraph Graph(Edges);
  Graph.Groups.compress();
  std::vector<Ends> Contracted;
  Contracted.reserve(Edges.size());
  for (auto [From, To] : Graph.Edges)
    Contracted.push_back({Graph.Groups[From], Graph.Groups[To]});
  Balancer(Contracted, Graph.Groups.getNumClasses(), Counts, [&](size_t Edge) {
    return Edges[Edge].Kind == CountEdge::Derived;
  }).peelLeaves();

  Balancer Rest(Graph.Edges, Graph.Nodes, Counts, [&](size_t Edge) {
    return Edges[Edge].Kind == CountEdge::Uncountable;
  });
  Rest.peelLeaves();
  Rest.shareOutCycles();
  return {Counts.begin(), Counts.end()};
}

} // namespace hotweave
