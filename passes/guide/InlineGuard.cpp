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

bool isUsualIn(const Function &Caller, const CallBase &Call) {
  return Call.getMetadata(UsualIn) == nodeNaming(Caller);
}

void markUsual(CallBase &Call) {
  Call.setMetadata(UsualIn, nodeNaming(*Call.getCaller()));
}

InlineCost inlineCostOf(CallBase &Call, const InlineParams &Params,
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
  return getInlineCost(
      Call, Params,
      Analyses.getResult<TargetIRAnalysis>(*Call.getCalledFunction()),
      Assumptions, Library, HasGuessedOdds ? OddsGetter(Odds) : OddsGetter());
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
          inlineCostOf(*Call, Params, PerFunction, /*HasGuessedOdds=*/true))
        markUsual(*Call);
  markStackBudgets(M);
  M.setModuleFlag(Module::Max, GuardedFlag, 1U);
}

static constexpr StringRef MayBePreempted = "another definition may preempt it",
                           MindsCopying =
                               "a copy of it might behave differently",
                           NeedsStack = "its stack frame is too large";

static void remarkRefusal(OptimizationRemarkEmitter &Remarks, CallBase &Call,
                          StringRef Objection) {
  Remarks.emit([&] {
    return OptimizationRemarkMissed("hotweave", "NotInlined", &Call)
           << ore::NV("Callee", Call.getCalledFunction())
           << " is not inlined into " << ore::NV("Caller", Call.getCaller())
           << ": " << Objection;
  });
}

namespace {

/// A body together with the usual callees that LLVM's inliner has yet to put
/// into it, and so into each copy of it.
struct EventualBody {
  const Function &Host;
  bool IsHazard = false;
  DenseMap<const Function *, uint64_t> FrameBytes{0};

  /// Returns the bytes of stack that \p Body, a version of \p Whole, needs.
  uint64_t visit(const Function &Body, const Function &Whole) {
    if (auto [Known, IsNew] = FrameBytes.try_emplace(&Body); !IsNew)
      return Known->second;
    IsHazard |= isHazardToInline(Body, Host);
    uint64_t Deepest = 0;
    for (const Instruction &Each : instructions(Body))
      if (const auto *Call = dyn_cast<CallBase>(&Each);
          Call && Call->getCalledFunction() && isUsualIn(Whole, *Call))
        Deepest = std::max(Deepest, visit(*Call->getCalledFunction(),
                                          *Call->getCalledFunction()));
    return FrameBytes[&Body] = frameBytesOf(Body) + Deepest;
  }
};

} // namespace

bool admitHotInlining(CallBase &Call, const Function &Body,
                      OptimizationRemarkEmitter &Remarks) {
  const Function &Whole = *Call.getCalledFunction();
  EventualBody Copied{*Call.getCaller()};
  uint64_t Bytes = Copied.visit(Body, Whole);
  // A restart would show a frame and a return address that the source lacks.
  Copied.visit(Whole, Whole);
  StringRef Objection;
  if (Call.hasFnAttr(Replaceable))
    Objection = MayBePreempted;
  else if (Copied.IsHazard)
    Objection = MindsCopying;
  else if (maySpillTooMuch(Body, Copied.Host) || !chargeStackBytes(Call, Bytes))
    Objection = NeedsStack;
  // LLVM's inliner will take a usual call all the same.
  if (!Objection.empty() && !isUsualIn(Copied.Host, Call))
    remarkRefusal(Remarks, Call, Objection);
  return Objection.empty();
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

  static bool mindsCopying(const CallBase &Call) {
    return isHazardToInline(*Call.getCalledFunction(), *Call.getCaller());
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
  StringRef objectionTo(CallBase &Call, bool IsUsual) const {
    if (Call.hasFnAttr(Attribute::AlwaysInline))
      return fitsProcessor(Call) ? "" : "it needs other processor features";
    if (!IsUsual && Call.hasFnAttr(Replaceable))
      return MayBePreempted;
    if (!IsUsual && mindsCopying(Call))
      return MindsCopying;
    return chargeStack(Call, IsUsual) ? "" : NeedsStack;
  }

  std::unique_ptr<InlineAdvice> getAdviceImpl(CallBase &Call) override {
    if (!isGuarded())
      return ByCounts.getAdvice(Call);
    OptimizationRemarkEmitter &Remarks = getCallerORE(Call);
    if (!inlineCostOf(Call, Params, FAM))
      return std::make_unique<InlineAdvice>(this, Call, Remarks, false);
    std::unique_ptr<InlineAdvice> Advice = ByCounts.getAdvice(Call);
    bool WasUsual = isUsualIn(*Call.getCaller(), Call);
    // Leaving out a usual inlining may change what the program does too.
    bool IsWanted =
        Advice->isInliningRecommended() ||
        (WasUsual && (Call.hasFnAttr(Replaceable) || mindsCopying(Call)));
    StringRef Objection = IsWanted ? objectionTo(Call, WasUsual) : "";
    bool Inlines = IsWanted && Objection.empty();
    if (Inlines == Advice->isInliningRecommended())
      return Advice;
    Advice->recordUnattemptedInlining();
    if (!Objection.empty())
      remarkRefusal(Remarks, Call, Objection);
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
