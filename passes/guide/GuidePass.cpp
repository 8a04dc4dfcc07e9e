#include "passes/guide/GuidePass.h"
#include "passes/guide/BitcodeInputs.h"
#include "passes/guide/BranchWeights.h"
#include "passes/guide/ColdFunctions.h"
#include "passes/guide/InlineGuard.h"
#include "passes/guide/Promotion.h"
#include "passes/guide/StackBudget.h"
#include "passes/guide/UniqueAddress.h"
#include "passes/host/GuideContacts.h"
#include "profile/binding/Note.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ProfileSummary.h"

using namespace llvm;

namespace hotweave {

static constexpr StringLiteral GuideFlag = "hotweave.guide",
                               DeclinedFlag = "hotweave.declined";

uint64_t guideHashOf(const Module &M) {
  const auto *Hash =
      mdconst::dyn_extract_or_null<ConstantInt>(M.getModuleFlag(GuideFlag));
  return Hash ? Hash->getZExtValue() : 0;
}

uint64_t guideNoteOf(const Module &M) {
  return M.getModuleFlag(DeclinedFlag) ? GuideDeclined : guideHashOf(M);
}

/// Tells LLVM which counts are hot.
static void addSummary(Module &M, const GuideCounts &Guide) {
  const GuideTotals &Totals = Guide.totals();
  // In a flat profile, the guide's threshold is above the one that HotShare
  // would give.
  SummaryEntryVector Entries;
  for (auto [Cutoff, MinCount, Blocks] : Totals.Cutoffs)
    Entries.emplace_back(
        Cutoff, std::max(MinCount, Cutoff <= HotShare ? Guide.hotCount() : 0),
        Blocks);
  ProfileSummary Limited(ProfileSummary::PSK_Instr, Entries, Totals.Sum,
                         Totals.Max, Totals.MaxInternal, Totals.MaxEntry,
                         Totals.Blocks, Totals.Functions);
  M.setProfileSummary(Limited.getMD(M.getContext()), ProfileSummary::PSK_Instr);
}

/// Such a module cannot take a guide as well. LLVM derives a "CG Profile" from
/// entry counts, and aborts if the module already has one.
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

/// Returns no match at all if only imported functions of the module ran.
static Matches matchModule(const GuideCounts &Guide, const Outlines &Defined) {
  Matches Found;
  bool Ran = false;
  for (const auto &[F, Outline] : Defined)
    if (std::optional<GuideMatch> Match = matchGuide(Guide, Outline)) {
      Found[F] = std::move(*Match);
      Ran |= !F->hasAvailableExternallyLinkage();
    }
  return Ran ? Found : Matches();
}

static void weighBranches(const GuideCounts &Guide, const Matches &Found,
                          Module &M, ModuleAnalysisManager &Analyses) {
  FunctionAnalysisManager &PerFunction =
      Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  for (Function &F : M)
    if (auto Match = Found.find(&F); Match != Found.end())
      weighFunction(F, Match->second, PerFunction);
  addSummary(M, Guide);
  Analyses.getResult<ProfileSummaryAnalysis>(M).refresh();
  M.setModuleFlag(
      Module::Max, GuideFlag,
      ConstantInt::get(Type::getInt64Ty(M.getContext()), Guide.hash()));
}

/// A module may have a list of imports though all that ran in it was rewritten.
static bool hasUnusualImports(const Module &M) {
  return any_of(M, [](const Function &F) {
    return isImported(F) && F.getInstructionCount() > UsualImportLimit;
  });
}

/// Null if there is no guide, or if it has no bearing on \p M.
static const GuideCounts *guideFor(Module &M, const Session &Shared,
                                   bool MindsAnyGuide) {
  const GuideCounts *Guide = Shared.guide(M.getContext());
  std::optional<std::string> Contacts;
  if (!MindsAnyGuide)
    Contacts = contactsOf(M);
  if (Contacts && Guide && touches(*Guide, *Contacts))
    Contacts.reset();
  setUntouched(M, Contacts);
  return Contacts ? nullptr : Guide;
}

PreservedAnalyses GuidePass::run(Module &M, ModuleAnalysisManager &Analyses) {
  if (!isSupported(M.getTargetTriple()))
    return PreservedAnalyses::all();
  bool HasOwnProfile = hasOwnProfile(M);
  bool HasUnusualImports = hasUnusualImports(M);
  // Which imports may be preempted depends on the guide's lists.
  const GuideCounts *Guide = guideFor(M, Shared,
                                      Shared.Settings.KeepsPreemption ||
                                          HasOwnProfile || HasUnusualImports);
  // A module that never ran may define a target of another's promoted call.
  if (Guide)
    keepTargetsUnique(M, *Guide);
  // A module that has been here before may meet a second pipeline.
  if (!hasLlvmProbes(M) &&
      Intrinsic::getDeclarationIfExists(&M, Intrinsic::pseudoprobe))
    return PreservedAnalyses::none();
  if (HasOwnProfile) {
    if (Guide)
      M.setModuleFlag(Module::Max, DeclinedFlag, 1U);
    return PreservedAnalyses::none();
  }
  Outlines Defined;
  for (Function &F : make_filter_range(M, takesProbes))
    Defined[&F] = outlineOf(F);

  Matches Found = Guide ? matchModule(*Guide, Defined) : Matches();
  for (Function &F : M)
    if (auto Match = Found.find(&F);
        Match != Found.end() && Match->second.Recorded->Recurses)
      markRecordedRecursion(F);
  if (!Found.empty() || (Guide && HasUnusualImports))
    guardInlining(M, Analyses, Level, Exports);
  std::optional<Promoter> Promotion;
  if (!Found.empty()) {
    FunctionAnalysisManager &PerFunction =
        Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
    weighBranches(*Guide, Found, M, Analyses);
    markColdFunctions(Defined, *Guide, PerFunction);
    Promotion.emplace(Defined, *Guide, Exports, PerFunction);
  }

  for (auto &[F, Outline] : Defined) {
    // Promotion adds blocks, so whatever goes by their numbers comes first.
    std::vector<IndirectCall> Calls = indirectCallsIn(*F);
    probeBlocks(*F, Outline);
    if (auto Match = Found.find(F); Match != Found.end())
      promoteCalls(Calls, Match->second, Outline.Origin, *Promotion);
    for (const IndirectCall &Each : Calls)
      probeIndirectCall(Each, Outline.Origin);
  }
  return PreservedAnalyses::none();
}

} // namespace hotweave
