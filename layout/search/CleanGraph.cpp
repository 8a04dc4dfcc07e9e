// Cleans a graph and scores orders of it.

#include "layout/search/CleanGraph.h"
#include "profile/support/Counts.h"

using namespace llvm;

namespace hotweave::search {

CleanGraph::CleanGraph(const Graph &Input, const ExtTspSettings &Settings) {
  constexpr uint64_t LongestReach = uint64_t(1) << 28;
  uint64_t Forward =
      std::clamp<uint64_t>(Settings.ForwardDistance, 1, LongestReach);
  uint64_t Backward =
      std::clamp<uint64_t>(Settings.BackwardDistance, 1, LongestReach);
  PerForward = 1 / static_cast<double>(Forward);
  PerBackward = -1 / static_cast<double>(Backward);

  struct Traffic {
    uint64_t In = 0;
    uint64_t Out = 0;
    size_t Successors = 0;
  };
  std::vector<Traffic> Through(Input.Nodes.size());
  auto JoinsNodes = [&](const Graph::Edge &Edge) {
    return std::max(Edge.From, Edge.To) < Input.Nodes.size();
  };
  for (const Graph::Edge &Edge : Input.Edges) {
    if (!JoinsNodes(Edge))
      continue;
    addCount(Through[Edge.From].Out, Edge.Count);
    addCount(Through[Edge.To].In, Edge.Count);
    ++Through[Edge.From].Successors;
  }

  Nodes.reserve(Input.Nodes.size());
  for (size_t I = 0; I < Input.Nodes.size(); ++I) {
    uint64_t Size = std::max<uint64_t>(Input.Nodes[I].Size, 1);
    uint64_t Span = std::min(Size, std::max(Forward, Backward) + 1);
    Nodes.push_back(
        {Size, std::max({Input.Nodes[I].Count, Through[I].In, Through[I].Out}),
         static_cast<int64_t>(Span)});
  }

  Jumps.reserve(Input.Edges.size());
  for (const Graph::Edge &Edge : Input.Edges) {
    if (Edge.Count == 0 || !JoinsNodes(Edge))
      continue;
    double Count = static_cast<double>(Edge.Count);
    double Weight = Through[Edge.From].Successors > 1
                        ? Settings.ConditionalFallThrough
                        : Settings.UnconditionalFallThrough;
    Jumps.push_back(
        {Edge.From, Edge.To, Count * Weight, Count * Settings.JumpWeight});
  }
}

double CleanGraph::score(ArrayRef<uint32_t> Order) const {
  std::vector<int64_t> Start(Nodes.size());
  int64_t Address = 0;
  for (uint32_t Id : Order) {
    Start[Id] = Address;
    Address += Nodes[Id].Span;
  }
  double Total = 0;
  for (const Jump &Edge : Jumps)
    Total +=
        score(Edge, Start[Edge.To] - Start[Edge.From] - Nodes[Edge.From].Span);
  return Total;
}

} // namespace hotweave::search
