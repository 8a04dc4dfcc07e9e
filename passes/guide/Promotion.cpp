#include "passes/guide/Promotion.h"
#include "profile/SameFunction.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"

using namespace llvm;

namespace hotweave {

static constexpr size_t MaxTargets = 3;
/// A target earns its comparison if it takes this much of the calls that come
/// that far.
static constexpr double MinShareOfRest = 0.3;

Promoter::Promoter(const Outlines &Defined, uint64_t HotCount)
    : HotCount(HotCount) {
  for (const auto &Each : Defined)
    ByName.emplace(Each.second.Origin.Name, &Each);
}

/// Only a function with a body here can be named: ThinLTO may have made any
/// other private to its module, or removed it.
const Outlines::value_type *Promoter::find(const FunctionName &Name) const {
  for (auto [Same, Each] : make_range(ByName.equal_range(Name.Name)))
    if (sourceFit(Same, Each->second.Origin.Source, Name.Source))
      return Each;
  return nullptr;
}

/// A call with a bundle is checked or signed, as by CFI.
static bool canPromote(const CallBase &Call, Function &Target) {
  return !Call.hasOperandBundles() &&
         Call.getFunctionType() == Target.getFunctionType() &&
         Call.getCallingConv() == Target.getCallingConv() &&
         isLegalToPromote(Call, &Target);
}

void Promoter::promote(const IndirectCall &Indirect, const ProbeOrigin &Caller,
                       const std::map<FunctionName, uint64_t> &Targets) const {
  uint64_t Rest = 0;
  MapVector<const Outlines::value_type *, uint64_t> Counts;
  for (const auto &[Name, Count] : Targets) {
    Rest += Count;
    if (const auto *Found = find(Name);
        Found && canPromote(*Indirect.Call, *Found->first))
      Counts[Found] += Count;
  }
  auto Candidates = Counts.takeVector();
  stable_sort(Candidates, [](auto &A, auto &B) { return A.second > B.second; });

  MDBuilder Metadata(Indirect.Call->getContext());
  for (auto [Target, Count] : ArrayRef(Candidates).take_front(MaxTargets)) {
    if (Count < HotCount || Count < MinShareOfRest * Rest)
      break;
    Rest -= Count;
    CallBase &Direct = promoteCallWithIfThenElse(
        *Indirect.Call, Target->first,
        Metadata.createBranchWeights(downscaleWeights({Count, Rest})));
    probePromotion(Direct, Indirect, Caller, Target->second.Origin);
  }
}

} // namespace hotweave
