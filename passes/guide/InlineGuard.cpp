#include "passes/guide/InlineGuard.h"
#include "passes/guide/BitcodeInputs.h"
#include "passes/guide/CopyHazards.h"
#include "passes/guide/StackBudget.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/InlineAdvisor.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace hotweave {

/// A module flag, and an attribute of a function that may be replaced.
static constexpr StringLiteral GuardedFlag = "hotweave.guarded",
                               Replaceable = "hotweave-replaceable";
/// Metadata on a usual call. It names the caller, since a copy of the call that
/// is inlined elsewhere is no longer usual.
static constexpr StringLiteral UsualIn = "hotweave.usual";

static MDNode *nodeNaming(const Function &F) {
  return MDNode::get(F.getContext(),
                     MDString::get(F.getContext(), F.getName()));
}

/// LLVM's verdict on \p Call with no profile. It uses block frequencies only if
/// \p HasGuessedOdds, since later on they come from the guide.
static bool isCheapToInline(CallBase &Call, const InlineParams &Params,
                            FunctionAnalysisManager &Analyses,
                            bool HasGuessedOdds) {
  auto Assumptions = [&](Function &F) -> AssumptionCache & {
    return Analyses.getResult<AssumptionAnalysis>(F);
  };
  auto Library = [&](Function &F) -> const TargetLibraryInfo & {
    return Analyses.getResult<TargetLibraryAnalysis>(F);
  };
  auto Odds = [&](Function &F) -> BlockFrequencyInfo & {
    return Analyses.getResult<BlockFrequencyAnalysis>(F);
  };
  using OddsGetter = function_ref<BlockFrequencyInfo &(Function &)>;
  return bool(getInlineCost(
      Call, Params,
      Analyses.getResult<TargetIRAnalysis>(*Call.getCalledFunction()),
      Assumptions, Library, HasGuessedOdds ? OddsGetter(Odds) : OddsGetter()));
}

void guardInlining(Module &M, ModuleAnalysisManager &Analyses,
                   OptimizationLevel Level, const Preemption &Exports) {
  FunctionAnalysisManager &PerFunction =
      Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  InlineParams Params =
      getInlineParams(Level.getSpeedupLevel(), Level.getSizeLevel());
  SmallPtrSet<const Function *, 32> UsuallyPresent;
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    markCopyHazards(F);
    if (Exports.mayReplace(F))
      F.addFnAttr(Replaceable);
    if (!isImported(F) || F.getInstructionCount() <= UsualImportLimit)
      UsuallyPresent.insert(&F);
  }
  for (Function &F : M)
    for (Instruction &Each : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&Each);
          Call && UsuallyPresent.contains(Call->getCalledFunction()) &&
          isCheapToInline(*Call, Params, PerFunction, /*HasGuessedOdds=*/true))
        Call->setMetadata(UsualIn, nodeNaming(F));
  markStackBudgets(M);
  M.setModuleFlag(Module::Max, GuardedFlag, 1U);
}

namespace {

class InlineGuard : public InlineAdvisor {
public:
  InlineGuard(Module &M, FunctionAnalysisManager &Analyses,
              const InlineParams &Params, InlineContext Context)
      : InlineAdvisor(M, Analyses, Context), Params(Params),
        ByCounts(M, Analyses, Params, Context) {}

private:
  bool isGuarded() const { return M.getModuleFlag(GuardedFlag); }

  bool isUsual(CallBase &Call) const {
    return Call.getMetadata(UsualIn) == nodeNaming(*Call.getCaller()) &&
           isCheapToInline(Call, Params, FAM, /*HasGuessedOdds=*/false);
  }

  /// LLVM inlines an `always_inline` function without looking at the features
  /// that it needs. Further inlining may have turned a pointer into such a
  /// call.
  bool fitsProcessor(CallBase &Call) const {
    Function *Callee = Call.getCalledFunction();
    return FAM.getResult<TargetIRAnalysis>(*Callee).areInlineCompatible(
        Call.getCaller(), Callee);
  }

  /// Why to overrule the advice to inline \p Call, or nothing.
  StringRef objectionTo(CallBase &Call) const {
    if (Call.hasFnAttr(Attribute::AlwaysInline))
      return fitsProcessor(Call) ? "" : "it needs other processor features";
    bool IsUsual = isUsual(Call);
    if (!IsUsual && Call.hasFnAttr(Replaceable))
      return "another definition may preempt it";
    if (!IsUsual && isHazardToInline(Call))
      return "a copy of it might behave differently";
    return chargeStack(Call, IsUsual) ? "" : "its stack frame is too large";
  }

  std::unique_ptr<InlineAdvice> getAdviceImpl(CallBase &Call) override {
    std::unique_ptr<InlineAdvice> Advice = ByCounts.getAdvice(Call);
    if (!isGuarded())
      return Advice;
    // Leaving out a usual inlining would also change which definition runs.
    bool IsWanted = Advice->isInliningRecommended() ||
                    (Call.hasFnAttr(Replaceable) && isUsual(Call));
    StringRef Objection = IsWanted ? objectionTo(Call) : "";
    bool Inlines = IsWanted && Objection.empty();
    if (Inlines == Advice->isInliningRecommended())
      return Advice;
    Advice->recordUnattemptedInlining();
    OptimizationRemarkEmitter &Remarks = getCallerORE(Call);
    if (!Inlines)
      Remarks.emit([&] {
        return OptimizationRemarkMissed("hotweave", "NotInlined", &Call)
               << ore::NV("Callee", Call.getCalledFunction())
               << " is not inlined into " << ore::NV("Caller", Call.getCaller())
               << ": " << Objection;
      });
    return std::make_unique<InlineAdvice>(this, Call, Remarks, Inlines);
  }

  std::unique_ptr<InlineAdvice> getMandatoryAdvice(CallBase &Call,
                                                   bool Advice) override {
    return InlineAdvisor::getMandatoryAdvice(
        Call, Advice && (!isGuarded() || fitsProcessor(Call)));
  }

  InlineParams Params;
  DefaultInlineAdvisor ByCounts;
};

} // namespace

void registerInlineGuard(ModuleAnalysisManager &Analyses) {
  Analyses.registerPass([] {
    return PluginInlineAdvisorAnalysis(
        [](Module &M, FunctionAnalysisManager &PerFunction, InlineParams Params,
           InlineContext Context) -> InlineAdvisor * {
          return new InlineGuard(M, PerFunction, Params, Context);
        });
  });
}

} // namespace hotweave
