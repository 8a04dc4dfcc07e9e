#include "layout/Estimator.h"
#include "layout/FlowRepair.h"
#include "profile/Counts.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace hotweave {

void estimateCounts(Profile &Bound) {
  for (FunctionProfile &Function : Bound.Functions) {
    if (!Function.sampleCount())
      continue;
    FlowGraph Flow = recordedFlow(Function);
    for (auto [Node, Block] : zip(Flow.Nodes, Function.Blocks))
      addCount(Node.Count, Block.sampleCount());
    repairFlow(Flow);
    Function.EntryEstimate = std::max<uint64_t>(Flow.EntryCount, 1);
    for (auto [Jump, Position] : zip(Flow.Edges, Flow.SuccessorPosition))
      Function.Blocks[Jump.From].Successors[Position].Estimate = Jump.Count;
  }
}

} // namespace hotweave
