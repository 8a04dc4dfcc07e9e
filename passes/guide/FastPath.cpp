#include "passes/guide/FastPath.h"
#include "passes/guide/BranchWeights.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include <cmath>

using namespace llvm;

namespace hotweave {

/// What inlining saves for each call, with the callee's prologue and epilogue.
static constexpr double InstructionsPerCall = 15;
/// What leads from one more place to the restart.
static constexpr double JumpInstructions = 3;
/// The code that a restart needs. It also keeps the arguments in registers, so
/// leaving out only a few instructions gains nothing.
static constexpr double RestartInstructions = 12;

/// Leaves out those that become no machine code.
static double instructionsIn(const BasicBlock &Block,
                             const TargetTransformInfo &Target) {
  return count_if(Block, [&](const Instruction &Each) {
    return Target.getInstructionCost(&Each,
                                     TargetTransformInfo::TCK_CodeSize) != 0;
  });
}

/// Whether it is harmless and cheap to run \p Step a second time.
static bool isRepeatable(const Instruction &Step) {
  if (const auto *Marker = dyn_cast<IntrinsicInst>(&Step))
    return Marker->isAssumeLikeIntrinsic() || !Step.mayHaveSideEffects();
  if (const auto *Store = dyn_cast<StoreInst>(&Step))
    return Store->isSimple() &&
           isa<AllocaInst>(getUnderlyingObject(Store->getPointerOperand()));
  return !isa<CallBase>(Step) && !Step.mayHaveSideEffects();
}

/// Whether the arguments can be handed on as they came.
static bool canRestart(const Function &F) {
  return !F.isVarArg() && none_of(F, [](auto &Block) {
    return Block.hasAddressTaken();
  }) && none_of(F.args(), [](const Argument &Each) {
    return Each.hasPassPointeeByValueCopyAttr() || Each.hasSwiftErrorAttr();
  });
}

/// The blocks that some path reaches after it has changed something.
static df_iterator_default_set<BasicBlock *> afterEffects(Function &F) {
  df_iterator_default_set<BasicBlock *> Reached;
  for (BasicBlock &Block : F)
    if (!all_of(Block, isRepeatable))
      for (BasicBlock *Next : successors(&Block))
        for ([[maybe_unused]] auto *Each : depth_first_ext(Next, Reached))
          ;
  return Reached;
}

FastPaths::FastPaths(Function &Whole, FunctionAnalysisManager &Analyses)
    : Whole(Whole), Analyses(Analyses) {
  if (!canRestart(Whole))
    return;
  auto &Tree = Analyses.getResult<DominatorTreeAnalysis>(Whole);
  auto &Odds = Analyses.getResult<BranchProbabilityAnalysis>(Whole);
  auto &Target = Analyses.getResult<TargetIRAnalysis>(Whole);
  df_iterator_default_set<BasicBlock *> TooLate = afterEffects(Whole);
  DenseMap<const DomTreeNode *, size_t> Positions;
  // For each part, the instructions that have run when it ends.
  std::vector<double> Work;
  for (DomTreeNode *Node : depth_first(Tree.getRootNode())) {
    BasicBlock *Block = Node->getBlock();
    Part Next = {Block, Positions.lookup(Node->getIDom()),
                 instructionsIn(*Block, Target), INFINITY};
    double Before = Parts.empty() ? 0 : Work[Next.Dominator];
    if (!Parts.empty() && !TooLate.contains(Block)) {
      double Entries = 0;
      for (BasicBlock *From :
           SmallSetVector<BasicBlock *, 4>(from_range, predecessors(Block)))
        if (!Tree.dominates(Block, From))
          Entries += runsPerEntry(*From, Analyses) *
                     Odds.getEdgeProbability(From, Block).getNumerator() /
                     BranchProbability::getDenominator();
      Next.Loss = Entries * (1 + Before / InstructionsPerCall);
    }
    Work.push_back(Before + Next.Instructions *
                                std::max(1.0, runsPerEntry(*Block, Analyses)));
    Positions[Node] = Parts.size();
    Parts.push_back(Next);
  }
}

FastPaths::~FastPaths() {
  for (Function *Body : make_second_range(Bodies)) {
    Analyses.clear(*Body, Body->getName());
    Body->eraseFromParent();
  }
}

/// Dynamic programming over the dominator tree: each subtree is either kept, at
/// the price of its instructions, or replaced by a restart.
FastPaths::Choice FastPaths::choose(double Price) {
  std::vector<double> Cost(Parts.size());
  std::vector<bool> IsLeftOut(Parts.size());
  for (size_t I = Parts.size(); I-- > 1;) {
    double Kept = Cost[I] + Price * Parts[I].Instructions;
    double Restarted = Parts[I].Loss + Price * JumpInstructions;
    IsLeftOut[I] = Restarted < Kept;
    Cost[Parts[I].Dominator] += std::min(Kept, Restarted);
  }
  std::vector<size_t> Restarts;
  double Loss = 0, Saved = 0;
  for (size_t I = 1; I < Parts.size(); ++I) {
    if (IsLeftOut[Parts[I].Dominator]) {
      IsLeftOut[I] = true;
    } else if (IsLeftOut[I]) {
      Restarts.push_back(I);
      Loss += Parts[I].Loss;
    }
    Saved += IsLeftOut[I] ? Parts[I].Instructions : 0;
  }
  if (Price * (Saved - RestartInstructions) <= Loss)
    return {&Whole, 0};
  Function *&Body = Bodies[Restarts];
  if (!Body)
    Body = makeBody(Restarts);
  return {Body, Loss};
}

static BasicBlock *addRestart(Function &Body, Function &Whole) {
  IRBuilder<> Builder(BasicBlock::Create(Body.getContext(), "restart", &Body));
  if (DISubprogram *Scope = Body.getSubprogram())
    Builder.SetCurrentDebugLocation(
        DILocation::get(Body.getContext(), Scope->getLine(), 0, Scope));
  CallInst *Again = Builder.CreateCall(
      &Whole, SmallVector<Value *>(make_pointer_range(Body.args())));
  Again->setCallingConv(Whole.getCallingConv());
  Again->setAttributes(
      Whole.getAttributes().removeFnAttributes(Body.getContext()));
  Again->setTailCall();
  Again->getType()->isVoidTy() ? Builder.CreateRetVoid()
                               : Builder.CreateRet(Again);
  return Builder.GetInsertBlock();
}

/// They would count against the caller's stack budget.
static void removeUnusedVariables(Function &Body) {
  SmallVector<Instruction *> Unused;
  for (Instruction &Each : Body.getEntryBlock())
    if (isa<AllocaInst>(Each) && onlyUsedByLifetimeMarkers(&Each))
      Unused.push_back(&Each);
  for (Instruction *Variable : Unused) {
    for (User *Marker : make_early_inc_range(Variable->users()))
      cast<Instruction>(Marker)->eraseFromParent();
    Variable->eraseFromParent();
  }
}

Function *FastPaths::makeBody(ArrayRef<size_t> Restarts) const {
  ValueToValueMapTy Copies;
  Function *Body = CloneFunction(&Whole, Copies);
  // LLVM would take the only call of a private function to cost nothing.
  Body->setLinkage(GlobalValue::ExternalLinkage);
  BasicBlock *Restart = addRestart(*Body, Whole);
  for (size_t Each : Restarts) {
    auto *Block = cast<BasicBlock>(Copies[Parts[Each].Block]);
    changeToUnreachable(&*Block->getFirstNonPHIIt());
    Block->getTerminator()->eraseFromParent();
    IRBuilder<>(Block).CreateBr(Restart);
  }
  removeUnreachableBlocks(*Body);
  removeUnusedVariables(*Body);
  return Body;
}

} // namespace hotweave
