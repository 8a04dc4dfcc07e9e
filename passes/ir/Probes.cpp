#include "passes/ir/Probes.h"
#include "profile/Probes.h"
#include "profile/support/StableHash.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PseudoProbe.h"

using namespace llvm;

namespace hotweave {

uint64_t probeKeyOf(const Function &F) {
  DenseMap<const BasicBlock *, uint64_t> Numbers;
  for (auto [Number, Block] : enumerate(F))
    Numbers[&Block] = Number;
  StableHash Shape;
  for (const BasicBlock &Block : F) {
    Shape.add(succ_size(&Block));
    for (const BasicBlock *Next : successors(&Block))
      Shape.add(Numbers[Next]);
  }
  return probeKey(GlobalValue::dropLLVMManglingEscape(F.getName()),
                  Shape.value());
}

void insertProbes(Function &F) {
  uint64_t Key = probeKeyOf(F);
  for (auto [Number, Block] : enumerate(F)) {
    auto Start = Block.getFirstNonPHIOrDbgOrAlloca();
    if (Start == Block.end())
      continue;
    IRBuilder<> Builder(&Block, Start);
    Builder.CreateIntrinsic(
        Intrinsic::pseudoprobe,
        {Builder.getInt64(Key), Builder.getInt64(Number), Builder.getInt32(0),
         Builder.getInt64(PseudoProbeFullDistributionFactor)});
  }
}

void takeProbes(MachineFunction &MF, FunctionProfile &Described) {
  // These are the compiler's own, for its sample profiles.
  if (MF.getFunction().getParent()->getNamedMetadata(
          PseudoProbeDescMetadataName))
    return;
  for (auto [Source, Block] : zip_equal(MF, Described.Blocks))
    for (MachineInstr &Each : make_early_inc_range(Source))
      if (Each.isPseudoProbe()) {
        Block.Probes.push_back({uint64_t(Each.getOperand(0).getImm()),
                                uint64_t(Each.getOperand(1).getImm())});
        Each.eraseFromParent();
      }
}

} // namespace hotweave
