// Chooses the solver that suits a function's profile.

#include "layout/counts/Inference.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace hotweave {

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
