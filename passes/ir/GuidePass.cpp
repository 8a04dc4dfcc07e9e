#include "passes/ir/GuidePass.h"
#include "layout/counts/Inference.h"
#include "passes/ir/Probes.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/IR/PseudoProbe.h"
#include "llvm/ProfileData/ProfileCommon.h"

using namespace llvm;

namespace hotweave {

static constexpr StringLiteral GuideFlag = "hotweave.guide";
/// The size up to which ThinLTO imports functions unless told otherwise.
static constexpr unsigned UsualImportLimit = 100;

uint64_t guideHashOf(const Module &M) {
  const auto *Hash =
      mdconst::dyn_extract_or_null<ConstantInt>(M.getModuleFlag(GuideFlag));
  return Hash ? Hash->getZExtValue() : 0;
}

namespace {

/// A function's blocks as the nodes of a graph.
class BlockGraph {
public:
  BlockGraph(Function &F, const BranchProbabilityInfo &Guesses)
      : F(F), Flow(describe(Guesses)) {}

  void fit(const Guide::Counts &Counts) {
    std::vector<bool> IsKnown(Flow.Nodes.size());
    for (auto [Node, Count] : Counts)
      if (Node < IsKnown.size()) {
        IsKnown[Node] = true;
        Flow.Nodes[Node].Count = Count;
      }
    fitEdges(Flow, IsKnown);
  }

  void annotate() {
    // A trace can catch a function's loop and miss its entry.
    F.setEntryCount(std::max<uint64_t>(Flow.EntryCount, 1));
    for (auto [Node, Block] : enumerate(F))
      if (Flow.Out[Node].size() > 1 &&
          isa<BranchInst, SwitchInst, IndirectBrInst>(Block.getTerminator()))
        weigh(Node, *Block.getTerminator());
  }

private:
  FunctionProfile describe(const BranchProbabilityInfo &Guesses) {
    for (auto [Node, Block] : enumerate(F))
      Nodes[&Block] = Node;
    FunctionProfile Shape;
    for (const BasicBlock &Block : F) {
      std::map<uint32_t, uint64_t> Odds;
      for (auto [Position, Next] : enumerate(successors(&Block)))
        Odds[Nodes[Next]] +=
            Guesses.getEdgeProbability(&Block, Position).getNumerator();
      BlockProfile &Described = Shape.Blocks.emplace_back();
      Described.Id = Nodes[&Block];
      Described.Flags = Block.isEHPad() ? BlockProfile::LandingPad : 0;
      for (auto [Next, Probability] : Odds)
        Described.Successors.push_back({Next, Probability});
    }
    return Shape;
  }

  void weigh(uint32_t Node, Instruction &Branch) {
    // Cases with one target share its count.
    SmallDenseMap<uint32_t, uint64_t> Counts, Cases;
    for (uint32_t Jump : Flow.Out[Node])
      Counts[Flow.Edges[Jump].To] = Flow.Edges[Jump].Count;
    for (const BasicBlock *Next : successors(&Branch))
      ++Cases[Nodes[Next]];
    SmallVector<uint64_t> Weights;
    for (const BasicBlock *Next : successors(&Branch))
      Weights.push_back(divideCeil(Counts[Nodes[Next]], Cases[Nodes[Next]]));
    if (*max_element(Weights) != 0)
      setFittedBranchWeights(Branch, Weights, /*IsExpected=*/false);
  }

  Function &F;
  DenseMap<const BasicBlock *, uint32_t> Nodes;
  FlowGraph Flow;
};

} // namespace

/// Tells LLVM which counts are hot.
static void addSummary(Module &M, const Guide &Advice) {
  InstrProfSummaryBuilder Summary(ProfileSummaryBuilder::DefaultCutoffs);
  for (const auto &[Key, Counts] : Advice.functions())
    for (auto [Block, Count] : Counts)
      Block == 0 ? Summary.addEntryCount(Count)
                 : Summary.addInternalCount(Count);
  M.setProfileSummary(Summary.getSummary()->getMD(M.getContext()),
                      ProfileSummary::PSK_Instr);
}

/// Given entry counts, LLVM adds a call graph, and aborts if there are two.
static bool hasOwnProfile(const Module &M) {
  return M.getModuleFlag("CG Profile") || M.getProfileSummary(/*IsCS=*/false) ||
         M.getProfileSummary(/*IsCS=*/true) ||
         M.getNamedMetadata(PseudoProbeDescMetadataName);
}

static bool isOptimizable(const Function &F) {
  return !F.isDeclaration() && !F.hasOptNone() &&
         !F.hasFnAttribute(Attribute::Naked);
}

static void follow(const Guide &Advice, Module &M,
                   ModuleAnalysisManager &Analyses) {
  FunctionAnalysisManager &PerFunction =
      Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  for (Function &F : make_filter_range(M, isOptimizable)) {
    auto Found = Advice.functions().find(probeKeyOf(F));
    if (Found == Advice.functions().end())
      continue;
    BlockGraph Graph(F, PerFunction.getResult<BranchProbabilityAnalysis>(F));
    Graph.fit(Found->second);
    Graph.annotate();
  }
  addSummary(M, Advice);
  Analyses.getResult<ProfileSummaryAnalysis>(M).refresh();
  M.setModuleFlag(
      Module::Max, GuideFlag,
      ConstantInt::get(Type::getInt64Ty(M.getContext()), Advice.hash()));
}

/// The thin link knows no counts, so it is told to import large functions all
/// round. Only the hot ones are worth the time that they take to optimise.
static void dropColdImports(Module &M, const ProfileSummaryInfo &Heat) {
  for (Function &F : M)
    if (F.hasAvailableExternallyLinkage() &&
        F.getInstructionCount() > UsualImportLimit &&
        !F.hasFnAttribute(Attribute::AlwaysInline) &&
        !Heat.isFunctionEntryHot(&F))
      F.deleteBody();
}

PreservedAnalyses GuidePass::run(Module &M, ModuleAnalysisManager &Analyses) {
  // A module that has been here before may meet a second pipeline.
  if (!isSupported(M.getTargetTriple()) || hasOwnProfile(M) ||
      Intrinsic::getDeclarationIfExists(&M, Intrinsic::pseudoprobe))
    return PreservedAnalyses::all();
  if (const Guide *Advice = Shared.guide(M.getContext())) {
    // A module that never ran gets no counts, though it imports what did.
    if (Advice->ranIn(M.getSourceFileName()))
      follow(*Advice, M, Analyses);
    dropColdImports(M, Analyses.getResult<ProfileSummaryAnalysis>(M));
  }
  for (Function &F : make_filter_range(M, isOptimizable))
    insertProbes(F);
  return PreservedAnalyses::none();
}

} // namespace hotweave
