#include "passes/guide/Promotion.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"

using namespace llvm;

namespace hotweave {

Promoter::Promoter(const Outlines &Defined, const GuideCounts &Guide,
                   const Preemption &Exports, FunctionAnalysisManager &Analyses)
    : Guide(Guide), Exports(Exports), Analyses(Analyses) {
  for (const auto &Each : Defined)
    ByName.add(Each.second.Origin.Name, &Each);
}

/// Whether both sides pass each value in the same way. Through a cast pointer
/// they may not, and inlining would then change what the callee receives.
static bool agreeOnPassing(const CallBase &Call, const Function &Target) {
  auto Agree = [](AttributeSet Given, AttributeSet Taken) {
    return all_of(ArrayRef{Attribute::ZExt, Attribute::SExt, Attribute::InReg,
                           Attribute::Nest, Attribute::SwiftSelf,
                           Attribute::SwiftAsync, Attribute::SwiftError,
                           Attribute::StructRet, Attribute::ByVal,
                           Attribute::ByRef, Attribute::Preallocated},
                  [&](Attribute::AttrKind Kind) {
                    return Given.hasAttribute(Kind) == Taken.hasAttribute(Kind);
                  });
  };
  AttributeList Given = Call.getAttributes(), Taken = Target.getAttributes();
  return Call.getFunctionType() == Target.getFunctionType() &&
         Call.getCallingConv() == Target.getCallingConv() &&
         Agree(Given.getRetAttrs(), Taken.getRetAttrs()) &&
         all_of(seq<unsigned>(Target.arg_size()), [&](unsigned I) {
           return Agree(Given.getParamAttrs(I), Taken.getParamAttrs(I));
         });
}

/// Whether \p Caller may refer to \p Target, which it has not done so far.
static bool canName(const Function &Caller, const Function &Target) {
  // The linker may discard a private function together with its group.
  if (Target.hasLocalLinkage() && Target.hasComdat())
    return Target.getComdat() == Caller.getComdat();
  // The body of a C `inline` function does not promise that a symbol exists.
  return !Target.hasAvailableExternallyLinkage() || isImported(Target);
}

bool Promoter::canPromote(const CallBase &Call, Function &Target) const {
  // A call with a bundle is checked or signed, as by CFI.
  if (Call.hasOperandBundles() || Call.cannotDuplicate() || Call.isConvergent())
    return false;
  // A function that never returns may have no instructions, and then shares its
  // address with whatever follows it.
  if (Target.doesNotReturn() || Target.hasFnAttribute(Attribute::ReturnsTwice))
    return false;
  const Function &Caller = *Call.getCaller();
  return !Exports.appliesTo(Target) && canName(Caller, Target) &&
         agreeOnPassing(Call, Target) && isLegalToPromote(Call, &Target) &&
         Analyses.getResult<TargetIRAnalysis>(Target).areInlineCompatible(
             &Caller, &Target);
}

/// The functions here that the recorded \p Target may have been.
SmallVector<Promoter::Candidate>
Promoter::candidatesFor(const FunctionName &Target,
                        const CallBase &Call) const {
  SmallVector<Candidate> Found;
  for (const FunctionName &Name : Guide.functionsAt(Target)) {
    SmallVector<Candidate> Best;
    std::optional<NameFit> BestFit;
    for (Candidate Each : ByName.candidates(Name.Name)) {
      const ProbeOrigin &Origin = Each->second.Origin;
      std::optional<NameFit> Fit = nameFit(Name, {Origin.Name, Origin.Source});
      if (!Fit || Fit < BestFit || !canPromote(Call, *Each->first))
        continue;
      // Of a generic function's instances, only one that ran can be meant.
      if (!Fit->first && !matchGuide(Guide, Each->second))
        continue;
      if (std::exchange(BestFit, Fit) < Fit)
        Best.clear();
      Best.push_back(Each);
    }
    append_range(Found, Best);
  }
  return Found;
}

void Promoter::promote(const IndirectCall &Indirect, const ProbeOrigin &Caller,
                       const std::map<FunctionName, uint64_t> &Targets) const {
  uint64_t Rest = 0;
  // The calls to an address, and each function's even share of them.
  DenseMap<Candidate, uint64_t> AtAddress;
  MapVector<Candidate, uint64_t> Shares;
  for (const auto &[Name, Count] : Targets) {
    Rest += Count;
    SmallVector<Candidate> Found = candidatesFor(Name, *Indirect.Call);
    for (Candidate Each : Found) {
      AtAddress[Each] += Count;
      Shares[Each] += Count / Found.size();
    }
  }
  auto Sorted = Shares.takeVector();
  erase_if(Sorted, [&](auto &Each) {
    return AtAddress[Each.first] < Guide.hotCount();
  });
  stable_sort(Sorted, [](auto &A, auto &B) { return A.second > B.second; });
  Sorted.resize(
      targetsWorthTesting(to_vector(make_second_range(Sorted)), Rest));

  MDBuilder Metadata(Indirect.Call->getContext());
  for (auto [Target, Count] : Sorted) {
    Rest -= Count;
    CallBase &Direct = promoteCallWithIfThenElse(
        *Indirect.Call, Target->first,
        Metadata.createBranchWeights(downscaleWeights({Count, Rest})));
    // LLVM would inline this call without asking InlineGuard.h.
    if (Direct.hasFnAttr(Attribute::AlwaysInline)) {
      Direct.removeFnAttr(Attribute::AlwaysInline);
      Direct.setIsNoInline();
    }
    probePromotion(Direct, Indirect, Caller, Target->second.Origin);
  }
}

} // namespace hotweave
