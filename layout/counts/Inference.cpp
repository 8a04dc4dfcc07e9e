// Chooses the path that a function's profile takes.

#include "layout/counts/Inference.h"
#include "layout/counts/VisitSolver.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace hotweave {

/// An edge is taken never to run if its probability is below this fraction of
/// an even split, as after `__builtin_expect` or before a call that aborts.
static constexpr double ImplausibleOdds = 0.002;
/// A guessed loop must not outweigh the code that was measured.
static constexpr double MostGuessedRuns = 4;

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

/// A static estimate: the entry count, spread by the compiler's branch
/// probabilities. Only implausible edges, and what lies behind them, get zero.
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

static FlowGraph chooseFlow(const FunctionProfile &Function) {
  if (Function.EntryEstimate)
    return withCounts(Function, Function.EntryEstimate, &Successor::Estimate);
  return isOpaque(Function) ? guessedFlow(Function) : recordedFlow(Function);
}

FlowGraph flowOf(const FunctionProfile &Function) {
  FlowGraph Flow = chooseFlow(Function);
  // Whatever the estimates say, a block that caught a sample did run.
  for (auto [Node, Block] : zip(Flow.Nodes, Function.Blocks))
    if (Node.Count == 0)
      Node.Count = Block.sampleCount();
  return Flow;
}

} // namespace hotweave
