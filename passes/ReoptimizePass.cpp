#include "passes/ReoptimizePass.h"
#include "layout/EdgeFit.h"
#include "passes/Probes.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/IR/PseudoProbe.h"
#include "llvm/ProfileData/ProfileCommon.h"

using namespace llvm;

namespace hotweave {

static constexpr StringLiteral ReoptimizedMark = "hotweave-reoptimized";

bool isReoptimized(const Function &F) {
  return F.hasFnAttribute(ReoptimizedMark) && F.getEntryCount();
}

namespace {

/// A function's blocks as the nodes of a graph.
class BlockGraph {
public:
  BlockGraph(Function &F, const BranchProbabilityInfo &Guesses)
      : F(F), Flow(describe(Guesses)) {}

  void fit(const ProbeCounts::Blocks &Counts) {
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
    F.addFnAttr(ReoptimizedMark);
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
static void addSummary(Module &M, const ProbeCounts &Counts) {
  InstrProfSummaryBuilder Summary(ProfileSummaryBuilder::DefaultCutoffs);
  for (const auto &[Key, Blocks] : Counts.all())
    for (auto [Block, Count] : Blocks)
      Block == 0 ? Summary.addEntryCount(Count)
                 : Summary.addInternalCount(Count);
  M.setProfileSummary(Summary.getSummary()->getMD(M.getContext()),
                      ProfileSummary::PSK_Instr);
}

static bool hasOwnProfile(const Module &M) {
  return M.getProfileSummary(/*IsCS=*/false) ||
         M.getProfileSummary(/*IsCS=*/true) ||
         M.getNamedMetadata(PseudoProbeDescMetadataName);
}

PreservedAnalyses ReoptimizePass::run(Module &M,
                                      ModuleAnalysisManager &Analyses) {
  if (hasOwnProfile(M))
    return PreservedAnalyses::all();
  const ProbeCounts *Counts = Shared.probeCounts(M.getContext());
  // A module that never ran stays as it is, though it imports what did.
  if (Counts && !Counts->ranIn(M.getSourceFileName()))
    Counts = nullptr;

  FunctionAnalysisManager &PerFunction =
      Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  for (Function &F : M) {
    if (F.isDeclaration() || F.hasOptNone() ||
        F.hasFnAttribute(Attribute::Naked))
      continue;
    uint64_t Key = probeKeyOf(F);
    if (const auto *Own = Counts ? Counts->find(Key) : nullptr) {
      BlockGraph Graph(F, PerFunction.getResult<BranchProbabilityAnalysis>(F));
      Graph.fit(*Own);
      Graph.annotate();
    }
    insertProbes(F, Key);
  }
  if (Counts) {
    addSummary(M, *Counts);
    Analyses.getResult<ProfileSummaryAnalysis>(M).refresh();
  }
  return PreservedAnalyses::none();
}

} // namespace hotweave
