#include "passes/count/Instrument.h"
#include "passes/count/BlockSurvey.h"
#include "passes/count/EdgeSplitter.h"
#include "passes/host/MachineBlocks.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Function.h"
#include "llvm/MC/MCContext.h"
#include <random>

using namespace llvm;

namespace hotweave {
namespace {

/// What a new block adds to the cost of its increment. One that is jumped to
/// has to jump back, and one on a fall-through only has to lose a tie.
constexpr double DetourCost = 2, FallThroughCost = 0.1;

class Instrumenter {
public:
  Instrumenter(MachineFunction &MF, const CounterCode &Code, bool MayMoveCode)
      : MF(MF), Code(Code), Spots(surveyBlocks(MF, Code)),
        Splitter(MF, MayMoveCode), Rules(MF) {}

  CountedFunction run(std::optional<uint64_t> RandomSeed);

private:
  /// Where an edge's counter would go.
  struct Site {
    CounterSpot Spot;
    /// If set, it needs a new block between this one and the Spot's.
    MachineBasicBlock *Source = nullptr;
  };

  void addEdge(uint64_t From, uint64_t To,
               const std::optional<CounterSpot> &Spot = std::nullopt,
               double Frequency = 0, MachineBasicBlock *Source = nullptr);
  void addBlock(MachineBasicBlock &Block, double Frequency);
  void buildGraph();
  void randomize(uint64_t Seed);
  void insert(MachineBasicBlock &Block, MachineBasicBlock::iterator Before,
              function_ref<void()> AddCode);
  void addCounter(Site Place, size_t Number);
  void countTargets(MachineBasicBlock &Block);

  MachineFunction &MF;
  const CounterCode &Code;
  Survey Spots;
  EdgeSplitter Splitter;
  FrameRules Rules;
  CountedFunction Result;
  /// These two have an item for each of Result.Table.Edges.
  std::vector<Site> Sites;
  std::vector<double> Costs;
};

} // namespace

static uint64_t nodeIn(const MachineBasicBlock &Block, BlockPart Part) {
  return nodeOf(Block.getBBID()->BaseID, Part);
}

static bool isCode(const MachineInstr &Each) {
  return !Each.isMetaInstruction();
}

static bool hasCode(const MachineBasicBlock &Block) {
  return any_of(Block, isCode);
}

void Instrumenter::addEdge(uint64_t From, uint64_t To,
                           const std::optional<CounterSpot> &Spot,
                           double Frequency, MachineBasicBlock *Source) {
  Result.Table.Edges.push_back(
      {From, To, Spot ? CountEdge::Counted : CountEdge::Uncountable});
  Sites.push_back({Spot.value_or(CounterSpot()), Source});
  Costs.push_back(Frequency * Sites.back().Spot.Cost);
}

void Instrumenter::addBlock(MachineBasicBlock &Block, double Frequency) {
  using Way = EdgeSplitter::Way;
  const BlockSpots &Own = Spots.at(&Block);
  uint64_t End = nodeIn(Block, BlockPart::End);
  uint64_t Calls = Own.HasSideExit ? nodeIn(Block, BlockPart::Calls) : End;
  // An empty block that leads nowhere stands for `unreachable`.
  if (Block.succ_empty() && !hasCode(Block))
    return;
  addEdge(nodeIn(Block, BlockPart::Start), Calls, Own.Head, Frequency);

  bool GoesOn = false;
  for (MachineBasicBlock *Next :
       SmallSetVector<MachineBasicBlock *, 4>(from_range, Block.successors())) {
    uint64_t Start = nodeIn(*Next, BlockPart::Start);
    Way How = Splitter.wayOf(Block, *Next);
    if (How == Way::SideExit) {
      addEdge(Calls, Start);
      continue;
    }
    GoesOn = true;
    std::optional<CounterSpot> Spot;
    if (How != Way::Computed)
      Spot = Spots.at(Next).Arrival;
    if (Spot)
      Spot->Cost += How == Way::Jump ? DetourCost : FallThroughCost;
    BranchProbability Odds =
        MachineBranchProbabilityInfo().getEdgeProbability(&Block, Next);
    addEdge(End, Start, Spot,
            Frequency * std::max(Odds.getNumerator(), 1U) /
                BranchProbability::getDenominator(),
            &Block);
  }

  if (Own.HasSideExit || !GoesOn)
    addEdge(Calls, OutsideNode);
  if (Own.HasSideExit && GoesOn)
    addEdge(Calls, End, Own.Tail, Frequency);
  // This is a conditional tail call.
  if (GoesOn && any_of(Block.terminators(), [](const MachineInstr &Each) {
        return Each.isReturn();
      }))
    addEdge(End, OutsideNode);
}

void Instrumenter::buildGraph() {
  BlockFrequencies Frequencies(MF);
  addEdge(OutsideNode, nodeIn(MF.front(), BlockPart::Start));
  for (MachineBasicBlock &Block : MF)
    addBlock(Block,
             1.0 + Frequencies.Blocks.getBlockFreq(&Block).getFrequency());
}

void Instrumenter::randomize(uint64_t Seed) {
  std::mt19937 Chance(Seed + Costs.size());
  for (auto [Place, Cost] : zip_equal(Sites, Costs)) {
    Cost = Chance();
    auto &Scratch = Place.Spot.Scratch;
    for (unsigned Forgone = Chance() % 3; Forgone; --Forgone)
      Scratch = {Scratch[1], MCRegister()};
  }
}

/// Calls \p AddCode, and notes in the table what that put before \p Before.
void Instrumenter::insert(MachineBasicBlock &Block,
                          MachineBasicBlock::iterator Before,
                          function_ref<void()> AddCode) {
  auto Previous = Before == Block.begin() ? Block.end() : std::prev(Before);
  AddCode();
  auto First = Previous == Block.end() ? Block.begin() : std::next(Previous);
  if (First == Before)
    return;
  MCSymbol *Label = MF.getContext().createTempSymbol();
  First->setPreInstrSymbol(MF, Label);
  Result.Labels.emplace_back(&Block, Label);
  uint64_t Instructions = std::count_if(First, Before, isCode);
  Result.Table.Insertions.push_back({Block.getBBID()->BaseID, Instructions});
}

void Instrumenter::addCounter(Site Place, size_t Number) {
  MachineOperand Counter = MachineOperand::CreateMCSymbol(Result.Counters);
  Counter.setOffset(Number * sizeof(uint64_t));
  CounterSpot &Spot = Place.Spot;
  auto Increment = [&] { Code.increment(Spot, Counter, Rules); };
  if (!Place.Source)
    return insert(*Spot.Block, Spot.Before, Increment);
  Spot.Block = &Splitter.split(*Place.Source, *Spot.Block);
  Spot.Before = Spot.Block->begin();
  Rules.addBlock(*Spot.Block, *Place.Source);
  Increment();
}

void Instrumenter::countTargets(MachineBasicBlock &Block) {
  for (MachineInstr &Each : Block.instrs()) {
    if (Each.isBundle() || !Each.isCall(MachineInstr::IgnoreBundle))
      continue;
    MachineBasicBlock::iterator Before = getBundleStart(Each.getIterator());
    // Nothing but terminators may follow a terminator.
    if (Before == Block.begin() || !std::prev(Before)->isTerminator())
      insert(Block, Before, [&] { Code.countTarget(Each, Before, Rules); });
  }
}

CountedFunction Instrumenter::run(std::optional<uint64_t> RandomSeed) {
  Result.Counters = MF.getContext().createTempSymbol("counters");
  buildGraph();
  if (RandomSeed)
    randomize(*RandomSeed);
  chooseSpanningTree(Result.Table.Edges, Costs);
  // The counters inside blocks go first, because splitting an edge may add a
  // jump to a block, after which its end is no place for one.
  for (bool Splits : {false, true}) {
    size_t Number = 0;
    for (auto [Edge, Place] : zip_equal(Result.Table.Edges, Sites)) {
      if (Edge.Kind != CountEdge::Counted)
        continue;
      if (Splits == (Place.Source != nullptr))
        addCounter(Place, Number);
      ++Number;
    }
  }
  for (MachineBasicBlock &Block : MF)
    countTargets(Block);
  return std::move(Result);
}

/// The outliner's functions are called with any registers live, and a split
/// stack's prologue has a shape that linkers rely on.
static bool mayInstrument(const MachineFunction &MF) {
  const Function &F = MF.getFunction();
  return !F.hasFnAttribute(Attribute::Naked) &&
         !F.hasFnAttribute(Attribute::NoProfile) && !MF.isOutlined() &&
         !MF.shouldSplitStack() && any_of(MF, hasCode);
}

std::optional<CountedFunction> instrument(MachineFunction &MF,
                                          const CounterCode &Code,
                                          const CountSettings &Settings) {
  if (!mayInstrument(MF))
    return std::nullopt;
  return Instrumenter(MF, Code, Settings.MayMoveCode).run(Settings.RandomSeed);
}

} // namespace hotweave
