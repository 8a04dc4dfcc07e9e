#include "passes/guide/HotInliner.h"
#include "passes/guide/BranchWeights.h"
#include "passes/guide/FastPath.h"
#include "passes/guide/GuidePass.h"
#include "passes/guide/InlineGuard.h"
#include "passes/guide/StackBudget.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/InlineAdvisor.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include <queue>

using namespace llvm;

namespace hotweave {

/// The calls that an inlining must save for each instruction that it adds,
/// times the number of blocks in the guide. Counts are scaled to one sum, so
/// this sets the same rate of exchange between speed and growth for any size of
/// program.
static constexpr double PriceOfGrowth = 1e6;
/// A smaller program is priced as if it had this many blocks, since nobody
/// minds if it grows by a few pages.
static constexpr uint32_t LeastBlocks = 4000;
/// Instructions that one function may take in. The optimiser's time grows
/// faster than a function's size.
static constexpr double MaxGrowth = 40000;
/// Counts are estimates, so a function keeps this share of its entries even if
/// all of its calls seem to have been inlined.
static constexpr double LeastEntriesKept = 0.03;
/// Follows a call into its copy. LLVM drops metadata when it turns a call into
/// an invoke, so this is an attribute.
static constexpr StringLiteral SiteNumber = "hotweave-site";
static constexpr StringLiteral DoneFlag = "hotweave.inlined";

namespace {

/// A call in a body that is not being changed.
struct Site {
  CallBase *Call;
  double RunsPerEntry;
  bool IsUsual;
};

/// A call that may be inlined.
struct Candidate {
  WeakVH Call;
  double Count;
  /// Its caller, and the functions that were inlined to bring it there.
  SmallVector<const Function *, 4> Chain;
  /// Calls saved for each instruction added.
  double Worth = 0;

  bool operator<(const Candidate &Other) const { return Worth < Other.Worth; }
};

/// What an inlining would copy, and what that costs and saves.
struct Bargain {
  Function *Body;
  double Instructions, CallsSaved;
};

class HotInliner {
public:
  HotInliner(const Module &M, const GuideCounts &Guide,
             FunctionAnalysisManager &Analyses)
      : Analyses(Analyses), HotCount(Guide.hotCount()),
        Price(PriceOfGrowth / std::max(Guide.totals().Blocks, LeastBlocks)) {
    for (const Function &F : M)
      if (std::optional<Function::ProfileCount> Entries = F.getEntryCount())
        RecordedEntries[&F] = Entries->getCount();
  }

  /// May delete \p Caller, if all of its calls have been inlined.
  void visit(Function &Caller);

private:
  /// What is known of a function for as long as it is not changed.
  struct Callee {
    std::optional<FastPaths> Paths;
    std::map<const Function *, std::vector<Site>> SitesByBody;
  };

  std::vector<Site> sitesIn(Function &Body, const Function &Whole);
  FastPaths::Choice bodyFor(const CallBase &Call, double Count);
  std::optional<Bargain> bargainFor(CallBase &Call, double Count);
  void consider(Candidate Found);
  std::optional<std::vector<Site>> copyInto(CallBase &Call, Function &Body);
  double countOfCopy(const Site &Copy, double Count,
                     const Function &Whole) const;
  bool carryOut(const Candidate &Chosen, const Bargain &Deal);
  void inlineInto(Function &Caller, double Entries);

  FunctionAnalysisManager &Analyses;
  const double HotCount, Price;
  std::map<const Function *, Callee> Callees;
  std::priority_queue<Candidate> Waiting;
  DenseMap<const Function *, double> RecordedEntries, CallsSaved;
};

} // namespace

std::vector<Site> HotInliner::sitesIn(Function &Body, const Function &Whole) {
  std::vector<Site> Sites;
  for (Instruction &Each : instructions(Body))
    if (auto *Call = dyn_cast<CallBase>(&Each);
        Call && !Call->isInlineAsm() && !isa<IntrinsicInst>(Call))
      Sites.push_back({Call, runsPerEntry(*Call->getParent(), Analyses),
                       isUsualIn(Whole, *Call)});
  return Sites;
}

FastPaths::Choice HotInliner::bodyFor(const CallBase &Call, double Count) {
  Function &Whole = *Call.getCalledFunction();
  // The only call of a private function moves its code and copies none, and a
  // restart is not sure to be a tail call.
  if ((Whole.hasLocalLinkage() && Whole.hasOneUse()) || Call.isMustTailCall())
    return {&Whole, 0};
  std::optional<FastPaths> &Paths = Callees[&Whole].Paths;
  if (!Paths)
    Paths.emplace(Whole, Analyses);
  return Paths->choose(Price / Count);
}

std::optional<Bargain> HotInliner::bargainFor(CallBase &Call, double Count) {
  Function &Whole = *Call.getCalledFunction();
  auto [Body, Loss] = bodyFor(Call, Count);
  double Saved = Count * (1 - Loss);
  double Affordable = std::clamp(Saved / Price, 0.0, MaxGrowth);

  // LLVM's cost model knows what the call's constants would fold away. The
  // threshold only lets it stop early.
  InlineParams Params;
  Params.DefaultThreshold = Affordable * InlineConstants::getInstrCost();
  Params.AllowRecursiveCall = true;
  Call.setCalledOperand(Body);
  InlineCost Cost = inlineCostOf(Call, Params, Analyses);
  Call.setCalledOperand(&Whole);
  if (!Cost.isVariable() || !Cost)
    return std::nullopt;
  double Added =
      std::max(1.0, double(Cost.getCost()) / InlineConstants::getInstrCost());
  return Added <= Affordable ? std::optional(Bargain{Body, Added, Saved})
                             : std::nullopt;
}

void HotInliner::consider(Candidate Found) {
  auto &Call = cast<CallBase>(*Found.Call);
  const Function *Target = Call.getCalledFunction();
  // The cost model may be shown a partial body, which lacks the linkage.
  if (Found.Count < HotCount || !Target || Target->isDeclaration() ||
      Target->isInterposable() || is_contained(Found.Chain, Target))
    return;
  if (std::optional<Bargain> Deal = bargainFor(Call, Found.Count)) {
    Found.Worth = Deal->CallsSaved / Deal->Instructions;
    Waiting.push(std::move(Found));
  }
}

/// Inlines \p Body in place of the callee, and returns the copies of its calls.
std::optional<std::vector<Site>> HotInliner::copyInto(CallBase &Call,
                                                      Function &Body) {
  Function &Whole = *Call.getCalledFunction();
  auto [Known, IsNew] = Callees[&Whole].SitesByBody.try_emplace(&Body);
  std::vector<Site> &Originals = Known->second;
  if (IsNew)
    Originals = sitesIn(Body, Whole);
  for (auto [Number, Each] : enumerate(Originals))
    Each.Call->addFnAttr(
        Attribute::get(Body.getContext(), SiteNumber, utostr(Number)));

  auto Assumptions = [&](Function &F) -> AssumptionCache & {
    return Analyses.getResult<AssumptionAnalysis>(F);
  };
  InlineFunctionInfo Result(Assumptions);
  Result.UpdateProfile = false;
  Call.setCalledOperand(&Body);
  bool IsDone =
      InlineFunction(Call, Result, /*MergeAttributes=*/true).isSuccess();
  for (const Site &Each : Originals)
    Each.Call->removeFnAttr(SiteNumber);
  if (!IsDone) {
    Call.setCalledOperand(&Whole);
    return std::nullopt;
  }

  std::vector<Site> Copies;
  for (CallBase *Copy : Result.InlinedCallSites)
    if (size_t Number = 0; to_integer(
            Copy->getAttributes().getFnAttr(SiteNumber).getValueAsString(),
            Number)) {
      Copy->removeFnAttr(SiteNumber);
      Copies.emplace_back(Originals[Number]).Call = Copy;
    }
  return Copies;
}

/// How often a call in \p Whole runs in a copy that is entered \p Count times.
double HotInliner::countOfCopy(const Site &Copy, double Count,
                               const Function &Whole) const {
  // A loop whose end was seldom seen has a huge number of turns for each entry.
  // That only fits the entry count that the function was given to match it.
  double Entries = RecordedEntries.lookup(&Whole);
  return Entries ? std::min(Count, Entries) * Copy.RunsPerEntry
                 : Count * std::min(1.0, Copy.RunsPerEntry);
}

bool HotInliner::carryOut(const Candidate &Chosen, const Bargain &Deal) {
  auto &Call = cast<CallBase>(*Chosen.Call);
  Function &Caller = *Call.getCaller(), &Whole = *Call.getCalledFunction();
  OptimizationRemarkEmitter Remarks(&Caller, nullptr);
  if (!admitHotInlining(Call, *Deal.Body, Remarks))
    return false;
  DebugLoc Location = Call.getDebugLoc();
  const BasicBlock *Block = Call.getParent();
  uint64_t StackBelow = stackBelowCallsOf(Call, *Deal.Body);
  std::optional<std::vector<Site>> Copies = copyInto(Call, *Deal.Body);
  if (!Copies)
    return false;
  emitInlinedInto(
      Remarks, Location, Block, Whole, Caller, /*IsMandatory=*/false,
      [&](OptimizationRemark &Remark) {
        Remark << (Deal.Body == &Whole ? "" : " in part");
      },
      "hotweave");
  CallsSaved[&Whole] += Deal.CallsSaved;

  for (const Site &Copy : *Copies) {
    if (Copy.IsUsual)
      markUsual(*Copy.Call);
    setStackBelow(*Copy.Call, StackBelow);
    Candidate Inner = {Copy.Call, countOfCopy(Copy, Chosen.Count, Whole),
                       Chosen.Chain};
    Inner.Chain.push_back(&Whole);
    consider(std::move(Inner));
  }
  return true;
}

void HotInliner::inlineInto(Function &Caller, double Entries) {
  for (const Site &Each : sitesIn(Caller, Caller))
    consider({Each.Call, Entries * Each.RunsPerEntry, {&Caller}});
  double Growth = 0;
  while (!Waiting.empty()) {
    Candidate Best = Waiting.top();
    Waiting.pop();
    if (!Best.Call)
      continue;
    // A call that was the only one of its callee may since have been copied.
    std::optional<Bargain> Deal =
        bargainFor(cast<CallBase>(*Best.Call), Best.Count);
    if (!Deal)
      continue;
    double Grown = Growth + Deal->Instructions;
    double Cost = Deal->Instructions * Price * spillSurcharge(Caller, Grown);
    if (Grown <= MaxGrowth && Cost <= Deal->CallsSaved && carryOut(Best, *Deal))
      Growth = Grown;
  }
  Analyses.invalidate(Caller, PreservedAnalyses::none());
}

void HotInliner::visit(Function &Caller) {
  Callees.erase(&Caller);
  // Its calls would keep their copies from being the only ones.
  if (Caller.hasLocalLinkage() && Caller.use_empty() && !Caller.hasComdat()) {
    Analyses.clear(Caller, Caller.getName());
    return Caller.eraseFromParent();
  }
  double Entries = RecordedEntries.lookup(&Caller);
  if (!Entries)
    return;
  Entries = std::max(
      {Entries - CallsSaved.lookup(&Caller), Entries * LeastEntriesKept, 1.0});
  Caller.setEntryCount(toCount(Entries));
  if (!Caller.hasOptSize() && !Caller.hasAvailableExternallyLinkage())
    inlineInto(Caller, Entries);
}

static std::vector<Function *> callersFirst(Module &M) {
  std::vector<Function *> Order;
  CallGraph Calls(M);
  for (auto Group = scc_begin(&Calls); !Group.isAtEnd(); ++Group)
    for (CallGraphNode *Node : *Group)
      if (Function *F = Node->getFunction(); F && !F->isDeclaration())
        Order.push_back(F);
  std::reverse(Order.begin(), Order.end());
  return Order;
}

PreservedAnalyses HotInlinerPass::run(Module &M,
                                      ModuleAnalysisManager &Analyses) {
  // A module may meet a second pipeline, and its counts serve only one.
  if (!guideHashOf(M) || M.getModuleFlag(DoneFlag))
    return PreservedAnalyses::all();
  const GuideCounts *Guide = Shared.guide(M.getContext());
  if (!Guide)
    return PreservedAnalyses::all();
  M.setModuleFlag(Module::Max, DoneFlag, 1U);
  HotInliner Inliner(
      M, *Guide,
      Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager());
  for (Function *Caller : callersFirst(M))
    Inliner.visit(*Caller);
  return PreservedAnalyses::none();
}

} // namespace hotweave
