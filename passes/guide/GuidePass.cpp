#include "passes/guide/GuidePass.h"
#include "passes/guide/BranchWeights.h"
#include "passes/guide/Promotion.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/ProfileData/ProfileCommon.h"

using namespace llvm;

namespace hotweave {

static constexpr StringLiteral GuideFlag = "hotweave.guide";

uint64_t guideHashOf(const Module &M) {
  const auto *Hash =
      mdconst::dyn_extract_or_null<ConstantInt>(M.getModuleFlag(GuideFlag));
  return Hash ? Hash->getZExtValue() : 0;
}

/// Tells LLVM which counts are hot.
static void addSummary(Module &M, const Guide &Advice) {
  InstrProfSummaryBuilder Summary(ProfileSummaryBuilder::DefaultCutoffs);
  for (const GuidedFunction &Each : make_second_range(Advice.functions()))
    for (auto [Number, Block] : Each.Blocks)
      Number == 0 ? Summary.addEntryCount(Block.Count)
                  : Summary.addInternalCount(Block.Count);
  std::unique_ptr<ProfileSummary> Plain = Summary.getSummary();
  // In a flat profile the guide asks more of a hot block than its share does.
  SummaryEntryVector Entries;
  for (auto [Cutoff, MinCount, Blocks] : Plain->getDetailedSummary())
    Entries.emplace_back(
        Cutoff, std::max(MinCount, Cutoff <= HotShare ? Advice.hotCount() : 0),
        Blocks);
  ProfileSummary Limited(Plain->getKind(), Entries, Plain->getTotalCount(),
                         Plain->getMaxCount(), Plain->getMaxInternalCount(),
                         Plain->getMaxFunctionCount(), Plain->getNumCounts(),
                         Plain->getNumFunctions());
  M.setProfileSummary(Limited.getMD(M.getContext()), ProfileSummary::PSK_Instr);
}

/// Given entry counts, LLVM adds a call graph, and aborts if there are two.
static bool hasOwnProfile(const Module &M) {
  return M.getModuleFlag("CG Profile") || M.getProfileSummary(/*IsCS=*/false) ||
         M.getProfileSummary(/*IsCS=*/true) || hasLlvmProbes(M);
}

static bool takesProbes(const Function &F) {
  return !F.isDeclaration() && !F.hasOptNone() &&
         !F.hasFnAttribute(Attribute::Naked) &&
         isUInt<ProbeLabel::NumberBits>(F.size());
}

static void promoteCalls(ArrayRef<IndirectCall> Calls, const GuideMatch &Match,
                         const ProbeOrigin &Caller, const Promoter &Promotion) {
  for (const IndirectCall &Each : Calls) {
    auto OldNumber = Match.OldNumbers.find(Each.Site.first);
    if (OldNumber == Match.OldNumbers.end())
      continue;
    auto Targets =
        Match.Recorded->Targets.find({OldNumber->second, Each.Site.second});
    if (Targets != Match.Recorded->Targets.end())
      Promotion.promote(Each, Caller, Targets->second);
  }
}

using Matches = DenseMap<const Function *, GuideMatch>;

/// None for a module that never ran, though it imports what did.
static Matches matchModule(const Guide &Advice, const Outlines &Defined) {
  Matches Found;
  bool Ran = false;
  for (const auto &[F, Outline] : Defined)
    if (std::optional<GuideMatch> Match = matchGuide(Advice, Outline)) {
      Found[F] = std::move(*Match);
      Ran |= !F->hasAvailableExternallyLinkage();
    }
  return Ran ? Found : Matches();
}

static void weighBranches(const Guide &Advice, const Matches &Found, Module &M,
                          ModuleAnalysisManager &Analyses) {
  FunctionAnalysisManager &PerFunction =
      Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  for (Function &F : M)
    if (auto Match = Found.find(&F); Match != Found.end())
      weighFunction(F, Match->second, PerFunction);
  addSummary(M, Advice);
  Analyses.getResult<ProfileSummaryAnalysis>(M).refresh();
  M.setModuleFlag(
      Module::Max, GuideFlag,
      ConstantInt::get(Type::getInt64Ty(M.getContext()), Advice.hash()));
}

PreservedAnalyses GuidePass::run(Module &M, ModuleAnalysisManager &Analyses) {
  // A module that has been here before may meet a second pipeline.
  if (!isSupported(M.getTargetTriple()) || hasOwnProfile(M) ||
      Intrinsic::getDeclarationIfExists(&M, Intrinsic::pseudoprobe))
    return PreservedAnalyses::all();
  Outlines Defined;
  for (Function &F : make_filter_range(M, takesProbes))
    Defined[&F] = outlineOf(F);

  const Guide *Advice = Shared.guide(M.getContext());
  Matches Found = Advice ? matchModule(*Advice, Defined) : Matches();
  if (!Found.empty())
    weighBranches(*Advice, Found, M, Analyses);

  Promoter Promotion(Defined, Advice ? Advice->hotCount() : 0);
  for (auto &[F, Outline] : Defined) {
    // Promotion adds blocks, so whatever goes by their numbers comes first.
    std::vector<IndirectCall> Calls = indirectCallsIn(*F);
    probeBlocks(*F, Outline);
    if (auto Match = Found.find(F); Match != Found.end())
      promoteCalls(Calls, Match->second, Outline.Origin, Promotion);
    for (const IndirectCall &Each : Calls)
      probeIndirectCall(Each, Outline.Origin);
  }
  return PreservedAnalyses::none();
}

} // namespace hotweave
