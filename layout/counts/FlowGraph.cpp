#include "layout/counts/FlowGraph.h"
#include "layout/counts/FlowRepair.h"
#include "layout/counts/VisitSolver.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/STLExtras.h"
#include <unordered_map>

using namespace llvm;

namespace hotweave {

/// Added to each of the compiler's probabilities, so that none is zero.
static constexpr double LeastProbability = 1e-4;
/// Over an even share: below this lie `__builtin_expect` and calls that abort.
static constexpr double ImplausibleOdds = 0.002;
/// A guessed loop must not outweigh the code that was measured.
static constexpr double MostGuessedRuns = 4;

FlowGraph::FlowGraph(const FunctionProfile &Function)
    : Out(Function.Blocks.size()), In(Function.Blocks.size()) {
  std::unordered_map<uint64_t, uint32_t> NodeById;
  for (const BlockProfile &Block : Function.Blocks) {
    NodeById.emplace(Block.Id, Nodes.size());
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

static FlowGraph withCounts(const FunctionProfile &Function,
                            uint64_t EntryCount, uint64_t Successor::*Count) {
  FlowGraph Flow(Function);
  Flow.EntryCount = EntryCount;
  if (!Flow.Nodes.empty())
    Flow.Nodes.front().Count = EntryCount;
  for (auto [Jump, Position] : zip(Flow.Edges, Flow.SuccessorPosition))
    Jump.Count = Function.Blocks[Jump.From].Successors[Position].*Count;
  Flow.raiseNodeCounts();
  return Flow;
}

FlowGraph recordedFlow(const FunctionProfile &Function) {
  FlowGraph Flow = withCounts(Function, Function.EntryCount, &Successor::Count);
  for (auto [Node, Block] : zip(Flow.Nodes, Function.Blocks))
    for (const Call &Site : Block.Calls)
      Node.Count = std::max(Node.Count, Site.Count);
  repairFlow(Flow);
  return Flow;
}

bool isOpaque(const FunctionProfile &Function) {
  auto IsCounted = [](const auto &Each) { return Each.Count != 0; };
  auto HasCounts = [&](const BlockProfile &Block) {
    return any_of(Block.Successors, IsCounted) ||
           any_of(Block.Calls, IsCounted);
  };
  return Function.EntryCount && Function.Blocks.size() > 1 &&
         none_of(Function.Blocks, HasCounts);
}

/// The counts that the compiler's odds give. Only what it holds to be all but
/// impossible is cold.
static FlowGraph guessedFlow(const FunctionProfile &Function) {
  FlowGraph Flow(Function);
  Flow.Nodes.front().Count = Flow.EntryCount = Function.EntryCount;
  VisitSolver Solver(Flow);
  Solver.setProbabilities(Flow.Probability);
  std::vector<double> Visits(Flow.Nodes.size());
  Visits.front() = Function.EntryCount;
  Solver.spreadForward(Visits);
  std::vector<bool> IsPlausible(Flow.Nodes.size());
  IsPlausible.front() = true;
  for (uint32_t Node : Flow.forwardOrder())
    for (uint32_t Position : Flow.Out[Node]) {
      Graph::Edge &Jump = Flow.Edges[Position];
      double Odds = Flow.Probability[Position];
      if (!IsPlausible[Node] || Odds * Flow.Out[Node].size() < ImplausibleOdds)
        continue;
      IsPlausible[Jump.To] = true;
      Jump.Count = std::max<uint64_t>(
          toCount(std::min(Visits[Node], MostGuessedRuns * Flow.EntryCount) *
                  Odds),
          1);
    }
  Flow.raiseNodeCounts();
  return Flow;
}

FlowGraph flowOf(const FunctionProfile &Function) {
  FlowGraph Flow =
      Function.EntryEstimate
          ? withCounts(Function, Function.EntryEstimate, &Successor::Estimate)
      : isOpaque(Function) ? guessedFlow(Function)
                           : recordedFlow(Function);
  // Whatever the estimates say, a block that caught a sample did run.
  for (auto [Node, Block] : zip(Flow.Nodes, Function.Blocks))
    if (Node.Count == 0)
      Node.Count = Block.sampleCount();
  return Flow;
}

} // namespace hotweave
