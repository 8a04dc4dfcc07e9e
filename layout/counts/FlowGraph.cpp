#include "layout/counts/FlowGraph.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace hotweave {

/// Added to each of the compiler's probabilities, so that none is zero.
static constexpr double LeastProbability = 1e-4;

std::unordered_map<uint64_t, uint32_t>
nodesById(const FunctionProfile &Function) {
  std::unordered_map<uint64_t, uint32_t> Nodes;
  for (auto [Node, Block] : enumerate(Function.Blocks))
    Nodes.emplace(Block.Id, Node);
  return Nodes;
}

FlowGraph::FlowGraph(const FunctionProfile &Function)
    : Out(Function.Blocks.size()), In(Function.Blocks.size()) {
  auto NodeById = nodesById(Function);
  for (const BlockProfile &Block : Function.Blocks) {
    Nodes.push_back({Block.Size, 0});
    IsLandingPad.push_back(Block.Flags & BlockProfile::LandingPad);
  }

  for (auto [From, Block] : enumerate(Function.Blocks)) {
    double Total = 0;
    for (auto [Position, Next] : enumerate(Block.Successors)) {
      auto To = NodeById.find(Next.Id);
      if (To == NodeById.end() || IsLandingPad[To->second])
        continue;
      Out[From].push_back(Edges.size());
      In[To->second].push_back(Edges.size());
      Edges.push_back({uint32_t(From), To->second, 0});
      SuccessorPosition.push_back(Position);
      Probability.push_back(double(Next.Probability) / CertainProbability +
                            LeastProbability);
      Total += Probability.back();
    }
    for (uint32_t Jump : Out[From])
      Probability[Jump] /= Total;
  }
}

std::vector<uint32_t> FlowGraph::forwardOrder() const {
  std::vector<uint32_t> Order;
  std::vector<bool> Seen(Nodes.size());
  std::vector<std::pair<uint32_t, size_t>> Path;
  auto Enter = [&](uint32_t Node) {
    if (!Seen[Node])
      Path.emplace_back(Node, 0);
    Seen[Node] = true;
  };
  for (uint32_t Root = 0; Root < Nodes.size(); ++Root) {
    size_t Start = Order.size();
    for (Enter(Root); !Path.empty();) {
      auto &[Node, Visited] = Path.back();
      if (Visited < Out[Node].size()) {
        Enter(Edges[Out[Node][Visited++]].To);
        continue;
      }
      Order.push_back(Node);
      Path.pop_back();
    }
    std::reverse(Order.begin() + Start, Order.end());
  }
  return Order;
}

} // namespace hotweave
