#include "passes/guide/SearchLoops.h"
#include "passes/guide/GuidePass.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace hotweave {

/// A search's step is short; this bounds the time spent on other loops.
static constexpr size_t MaxInstructionsFollowed = 128;

/// Whether the condition of \p Choice depends on a call, whose arguments depend
/// in turn on what \p Choice chose in an earlier turn of \p Around.
static bool waitsForOwnCall(SelectInst &Choice, const Loop &Around) {
  // Each instruction, with whether a call lies between it and the condition.
  SetVector<std::pair<Instruction *, unsigned>> Sources;
  auto Add = [&](Value *Operand, bool PastCall) {
    if (auto *Source = dyn_cast<Instruction>(Operand);
        Source && Around.contains(Source))
      Sources.insert({Source, PastCall});
  };
  Add(Choice.getCondition(), false);
  for (size_t I = 0; I < std::min(Sources.size(), MaxInstructionsFollowed);
       ++I) {
    auto [Source, PastCall] = Sources[I];
    if (Source == &Choice && PastCall)
      return true;
    bool IsCall = isa<CallBase>(Source) && !isa<IntrinsicInst>(Source);
    for (Value *Operand : Source->operands())
      Add(Operand, PastCall || IsCall);
  }
  return false;
}

/// Whether \p Operand is an address that its instruction is certain to read.
static bool isReadFrom(const Use &Operand, const TargetLibraryInfo &Library) {
  if (isa<LoadInst>(Operand.getUser()))
    return true;
  const auto *Call = dyn_cast<CallBase>(Operand.getUser());
  LibFunc Known;
  return Call && Operand->getType()->isPointerTy() &&
         Library.getLibFunc(*Call, Known) &&
         is_contained({LibFunc_bcmp, LibFunc_memcmp, LibFunc_strcasecmp,
                       LibFunc_strcmp, LibFunc_strcoll, LibFunc_strncasecmp,
                       LibFunc_strncmp},
                      Known);
}

/// Whether \p Around reads from an address that is computed from \p Choice. The
/// cache then reveals the choice anyway, so this is no constant-time code.
static bool picksAddress(SelectInst &Choice, const Loop &Around,
                         const TargetLibraryInfo &Library) {
  SetVector<Instruction *> Derived;
  Derived.insert(&Choice);
  for (size_t I = 0; I < std::min(Derived.size(), MaxInstructionsFollowed); ++I)
    for (const Use &Operand : Derived[I]->uses()) {
      auto *User = cast<Instruction>(Operand.getUser());
      if (!Around.contains(User))
        continue;
      if (isReadFrom(Operand, Library))
        return true;
      if (isa<PHINode, GetElementPtrInst, BinaryOperator, CastInst, FreezeInst,
              SelectInst>(User))
        Derived.insert(User);
    }
  return false;
}

/// Leaves out vectors, logical operators, and what the source calls
/// unpredictable.
static bool canBeBranch(const SelectInst &Choice) {
  return Choice.getType()->isIntOrPtrTy() &&
         !Choice.getType()->isIntegerTy(1) &&
         !Choice.hasMetadata(LLVMContext::MD_unpredictable);
}

/// \p First, and the later selects that one branch in its place can decide.
static SmallVector<SelectInst *> groupOf(SelectInst &First) {
  auto IsReady = [&](const Value *Operand) {
    const auto *Source = dyn_cast<Instruction>(Operand);
    return !Source || Source->getParent() != First.getParent() ||
           Source->comesBefore(&First);
  };
  SmallVector<SelectInst *> Group = {&First};
  for (Instruction &Each :
       make_range(std::next(First.getIterator()), First.getParent()->end()))
    if (auto *Later = dyn_cast<SelectInst>(&Each);
        Later && Later->getCondition() == First.getCondition() &&
        canBeBranch(*Later) && all_of(Later->operand_values(), IsReady))
      Group.push_back(Later);
  return Group;
}

static void makeBranch(SelectInst &First) {
  SmallVector<SelectInst *> Group = groupOf(First);
  // A select may take a poison value, and a branch may not.
  Value *Condition = IRBuilder<>(&First).CreateFreeze(First.getCondition());
  Instruction *Then = nullptr, *Else = nullptr;
  SplitBlockAndInsertIfThenElse(Condition, First.getIterator(), &Then, &Else,
                                First.getMetadata(LLVMContext::MD_prof));
  BasicBlock *Join = First.getParent();
  for (SelectInst *Each : Group) {
    PHINode *Chosen = PHINode::Create(Each->getType(), 2, "", Join->begin());
    Chosen->addIncoming(Each->getTrueValue(), Then->getParent());
    Chosen->addIncoming(Each->getFalseValue(), Else->getParent());
    Chosen->setDebugLoc(Each->getDebugLoc());
    Each->replaceAllUsesWith(Chosen);
    Each->eraseFromParent();
  }
}

static bool rewriteSearches(Function &F, const ProfileSummaryInfo &Summary,
                            FunctionAnalysisManager &Analyses) {
  const LoopInfo &Loops = Analyses.getResult<LoopAnalysis>(F);
  if (Loops.empty())
    return false;
  auto &Frequencies = Analyses.getResult<BlockFrequencyAnalysis>(F);
  const auto &Library = Analyses.getResult<TargetLibraryAnalysis>(F);
  // A handle turns null when its select goes with an earlier one's group.
  SmallVector<WeakVH> Choices;
  for (BasicBlock &Block : F)
    if (const Loop *Around = Loops.getLoopFor(&Block);
        Around && Summary.isHotBlock(&Block, &Frequencies))
      for (Instruction &Each : Block)
        if (auto *Choice = dyn_cast<SelectInst>(&Each);
            Choice && canBeBranch(*Choice) &&
            waitsForOwnCall(*Choice, *Around) &&
            picksAddress(*Choice, *Around, Library))
          Choices.emplace_back(Choice);
  for (Value *Choice : Choices)
    if (Choice)
      makeBranch(*cast<SelectInst>(Choice));
  return !Choices.empty();
}

PreservedAnalyses SearchLoopsPass::run(Module &M,
                                       ModuleAnalysisManager &Analyses) {
  if (!guideHashOf(M))
    return PreservedAnalyses::all();
  FunctionAnalysisManager &PerFunction =
      Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  const auto &Summary = Analyses.getResult<ProfileSummaryAnalysis>(M);
  bool Changed = false;
  for (Function &F : M)
    if (!F.isDeclaration() && F.getEntryCount() && !F.hasOptSize())
      Changed |= rewriteSearches(F, Summary, PerFunction);
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

} // namespace hotweave
