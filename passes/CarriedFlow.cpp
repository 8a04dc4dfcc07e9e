#include "passes/CarriedFlow.h"
#include "profile/Counts.h"
#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineBranchProbabilityInfo.h"
#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/IR/Function.h"

using namespace llvm;

namespace hotweave {

/// Only ratios matter to a layout, and the inliner may have left no entries.
static constexpr uint64_t Entries = 1'000'000;

FlowGraph carriedFlow(MachineFunction &MF, const FunctionProfile &Described) {
  MachineDominatorTree Dominators(MF);
  MachineLoopInfo Loops(Dominators);
  MachineBranchProbabilityInfo Odds;
  MachineBlockFrequencyInfo Frequencies(MF, Odds, Loops);

  FlowGraph Flow(Described);
  Flow.EntryCount = Entries;
  for (auto [Node, Block] : zip_equal(Flow.Nodes, MF))
    Node.Count =
        toCount(Entries * Frequencies.getBlockFreqRelativeToEntryBlock(&Block));
  for (auto [Jump, Position] : zip(Flow.Edges, Flow.SuccessorPosition))
    Jump.Count =
        toCount(double(Flow.Nodes[Jump.From].Count) / CertainProbability *
                Described.Blocks[Jump.From].Successors[Position].Probability);
  return Flow;
}

} // namespace hotweave
