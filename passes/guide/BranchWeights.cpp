#include "passes/guide/BranchWeights.h"
#include "layout/counts/Inference.h"
#include "layout/guide/GuidedFlow.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/CycleAnalysis.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/ProfDataUtils.h"

using namespace llvm;

namespace hotweave {

/// The counts that LLVM derives may be off by this factor in their sum.
static constexpr double MaxError = 3;

namespace {

/// A function's blocks as the nodes of a graph.
class BlockGraph {
public:
  BlockGraph(Function &F, const BranchProbabilityInfo &Guesses)
      : F(F), Flow(describe(Guesses)) {}

  void fit(const GuideMatch &Match, const CycleInfo &Cycles) {
    std::vector<bool> IsKnown(Flow.Nodes.size());
    const auto &Recorded = Match.Recorded->Blocks;
    for (auto [Node, OldNumber] : Match.OldNumbers)
      if (auto Found = Recorded.find(OldNumber); Found != Recorded.end()) {
        IsKnown[Node] = true;
        Flow.Nodes[Node].Count = Found->second.Count;
      }
    LoopNest Loops = loopsOf(Cycles);
    restoreLostCounts(Flow, IsKnown, Loops);
    fitEdges(Flow, IsKnown);
    conserveFlow(Flow, Loops);
  }

  void weighBranches() {
    for (auto [Node, Block] : enumerate(F))
      if (Flow.Nodes[Node].Count && Flow.Out[Node].size() > 1 &&
          isa<BranchInst, SwitchInst, IndirectBrInst>(Block.getTerminator()))
        weigh(Node, *Block.getTerminator());
  }

  /// LLVM cannot work out from weights how often each header of an irreducible
  /// loop runs.
  void countHeaders(BlockFrequencyInfo &Shape) {
    MDBuilder Metadata(F.getContext());
    for (auto [Node, Block] : enumerate(F))
      if (Shape.isIrrLoopHeader(&Block))
        // With zero for every header, nothing would leave the loop.
        Block.getTerminator()->setMetadata(
            LLVMContext::MD_irr_loop,
            Metadata.createIrrLoopHeaderWeight(
                std::max<uint64_t>(Flow.Nodes[Node].Count, 1)));
  }

  /// LLVM derives every count from this one, and misjudges a loop that has no
  /// way out, or none that the trace saw. So it is moved until the counts' sum
  /// is about right, or else left out.
  void setEntryCount(FunctionAnalysisManager &Analyses) {
    double Recorded = 0, PerEntry = 0;
    for (auto [Node, Block] : enumerate(F)) {
      Recorded += Flow.Nodes[Node].Count;
      PerEntry += runsPerEntry(Block, Analyses);
    }
    double Fitting = Recorded / PerEntry;
    uint64_t Entries = toCount(std::clamp<double>(
        Flow.EntryCount, Fitting / MaxError, Fitting * MaxError));
    if (Entries)
      F.setEntryCount(Entries);
  }

private:
  LoopNest loopsOf(const CycleInfo &Cycles) {
    LoopNest Loops;
    for (const Cycle *Outermost : Cycles.toplevel_cycles())
      for (const Cycle *Loop : depth_first(Outermost))
        for (const BasicBlock *Block : Loop->blocks())
          Loops[Nodes[Loop->getHeader()]].push_back(Nodes[Block]);
    return Loops;
  }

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

double runsPerEntry(BasicBlock &Block, FunctionAnalysisManager &Analyses) {
  auto &Odds = Analyses.getResult<BlockFrequencyAnalysis>(*Block.getParent());
  return double(Odds.getBlockFreq(&Block).getFrequency()) /
         Odds.getEntryFreq().getFrequency();
}

static bool hasIrreducibleLoop(const CycleInfo &Cycles) {
  return any_of(Cycles.toplevel_cycles(), [](const Cycle *Outermost) {
    return any_of(depth_first(Outermost),
                  [](const Cycle *Loop) { return !Loop->isReducible(); });
  });
}

void weighFunction(Function &F, const GuideMatch &Match,
                   FunctionAnalysisManager &Analyses) {
  BlockGraph Graph(F, Analyses.getResult<BranchProbabilityAnalysis>(F));
  const CycleInfo &Cycles = Analyses.getResult<CycleAnalysis>(F);
  Graph.fit(Match, Cycles);
  Graph.weighBranches();
  if (hasIrreducibleLoop(Cycles))
    Graph.countHeaders(Analyses.getResult<BlockFrequencyAnalysis>(F));
  Analyses.invalidate(F, PreservedAnalyses::none());
  Graph.setEntryCount(Analyses);
}

} // namespace hotweave
