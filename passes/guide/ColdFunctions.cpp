#include "passes/guide/ColdFunctions.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace hotweave {

/// Small code is mostly a little slower, but a loop that is no longer
/// vectorised may be many times slower. Only a loop without calls can be.
static bool hasPlainLoop(const LoopInfo &Loops) {
  return any_of(Loops.getLoopsInPreorder(), [](const Loop *Each) {
    return Each->isInnermost() && Each->getExitingBlock() &&
           all_of(Each->blocks(), [](const BasicBlock *Block) {
             return none_of(*Block, [](const Instruction &Step) {
               return isa<CallBase>(Step) && !isa<IntrinsicInst>(Step);
             });
           });
  });
}

void markColdFunctions(const Outlines &Defined, const GuideCounts &Guide,
                       FunctionAnalysisManager &Analyses) {
  // A guide does not list what did not run, so a function that is missing may
  // also be new. Then an edited function, or a block that ran, leads to it.
  SetVector<Function *> MayRun;
  auto AddCallees = [&](BasicBlock &Block) {
    for (Instruction &Step : Block)
      if (auto *Call = dyn_cast<CallBase>(&Step))
        if (Function *Callee = Call->getCalledFunction();
            Callee && !Callee->getEntryCount())
          MayRun.insert(Callee);
  };
  for (const auto &[F, Outline] : Defined) {
    if (F->getEntryCount()) {
      auto &Counts = Analyses.getResult<BlockFrequencyAnalysis>(*F);
      for (BasicBlock &Block : *F)
        if (Counts.getBlockProfileCount(&Block).value_or(0))
          AddCallees(Block);
    } else if (!Guide.keysNamed(Outline.Origin.Name).empty() ||
               F->hasFnAttribute(Attribute::Hot)) {
      MayRun.insert(F);
    }
  }
  for (size_t I = 0; I < MayRun.size(); ++I)
    for_each(*MayRun[I], AddCallees);

  for (Function *F : make_first_range(Defined))
    if (!F->getEntryCount() && !MayRun.contains(F) &&
        !hasPlainLoop(Analyses.getResult<LoopAnalysis>(*F)))
      F->setEntryCount(0);
}

} // namespace hotweave
