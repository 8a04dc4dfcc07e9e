#include "passes/guide/Dispatch.h"
#include "passes/host/MachineBlocks.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

using namespace llvm;

namespace hotweave {

using Block = MachineBasicBlock;
using Blocks = SmallSetVector<Block *, 8>;

/// The most instructions in one copy.
static constexpr unsigned MaxInstructions = 32;
/// The most copies in one function. Each adds an edge to every case.
static constexpr size_t MaxCopies = 64;
/// A jump gets a copy if it brings this share of the dispatch's runs.
static constexpr double LeastShare = 0.002;
/// A branch that is taken less often than this leads out of the copy.
static constexpr double LeastOdds = 0.1;

static double oddsOf(const Block &From, const Block &To) {
  BranchProbability Odds =
      MachineBranchProbabilityInfo().getEdgeProbability(&From, &To);
  return double(Odds.getNumerator()) / BranchProbability::getDenominator();
}

static bool isDispatch(const Block &Each) {
  return Each.succ_size() > 2 && jumpsIndirectly(Each);
}

/// Whether LLVM understands the jumps at its end, and so can change them.
static bool hasPlainJumps(Block &Each) {
  Block *Taken = nullptr, *Other = nullptr;
  SmallVector<MachineOperand, 4> Condition;
  return !Each.mayHaveInlineAsmBr() &&
         !Each.getParent()->getSubtarget().getInstrInfo()->analyzeBranch(
             Each, Taken, Other, Condition);
}

/// Calls and labels are named in tables, unwind rules hold for one place, and
/// assembly may define a symbol.
static bool canCopy(const MachineInstr &Step) {
  return !Step.isNotDuplicable() && !Step.isCall() && !Step.isBundled() &&
         !Step.isPosition() && !Step.isInlineAsm() && !Step.getPCSections() &&
         !Step.getPreInstrSymbol() && !Step.getPostInstrSymbol() &&
         (Step.isMetaInstruction() || !Step.hasUnmodeledSideEffects());
}

namespace {

/// The blocks from one block on, if they are few and all usual ways through
/// them end in a dispatch.
class Tail {
public:
  static std::optional<Tail> from(Block &Start) {
    Tail Found;
    if (!Found.add(Start))
      return std::nullopt;
    return Found;
  }

  Block &start() const { return *Finished.back(); }
  /// Each comes before those that it usually leads to.
  auto blocks() const { return reverse(Finished); }
  bool contains(Block *Each) const { return Finished.contains(Each); }
  unsigned instructions() const { return Instructions; }

private:
  bool add(Block &Each);

  Blocks Seen, Finished;
  unsigned Instructions = 0;
};

/// A jump from a block, and the tail behind it that is to be copied.
struct Copy {
  Block *Source;
  Tail Copied;
  double Count;
};

} // namespace

bool Tail::add(Block &Each) {
  // A block that has been seen but not finished closes a loop.
  if (!Seen.insert(&Each))
    return Finished.contains(&Each);
  // An empty block counts too, which bounds the depth of this search.
  Instructions += std::max<unsigned>(
      1, count_if(Each, [](auto &Step) { return !Step.isMetaInstruction(); }));
  if (Instructions > MaxInstructions || Each.isEHPad() ||
      !all_of(Each.instrs(), canCopy))
    return false;
  if (!isDispatch(Each)) {
    if (Each.succ_empty() || !hasPlainJumps(Each))
      return false;
    for (Block *Next : Each.successors())
      if (oddsOf(Each, *Next) >= LeastOdds && !add(*Next))
        return false;
  }
  Finished.insert(&Each);
  return true;
}

/// The tails that several jumps share. Each comes before those that it holds.
static std::vector<Tail> sharedTails(MachineFunction &MF) {
  std::vector<Tail> Tails;
  for (Block &Start : MF)
    if (Start.pred_size() > 1)
      if (std::optional<Tail> Found = Tail::from(Start))
        Tails.push_back(std::move(*Found));
  stable_sort(Tails, [](const Tail &A, const Tail &B) {
    return A.instructions() > B.instructions();
  });
  return Tails;
}

using JumpCounts = DenseMap<std::pair<Block *, Block *>, double>;

/// Adds to \p Diverted the runs that \p Made takes from the original's jumps.
static void divert(const Copy &Made, JumpCounts &Diverted) {
  SmallDenseMap<Block *, double> Runs = {{&Made.Copied.start(), Made.Count}};
  for (Block *From : Made.Copied.blocks()) {
    if (isDispatch(*From))
      continue;
    for (Block *To : From->successors()) {
      double Taken = Runs.lookup(From) * oddsOf(*From, *To);
      Runs[To] += Taken;
      Diverted[{From, To}] += Taken;
    }
  }
}

static std::vector<Copy> chooseCopies(MachineFunction &MF) {
  BlockFrequencies Counts(MF);
  ProfileSummaryInfo Summary(*MF.getFunction().getParent());
  auto CountOf = [&](const Block *Each) {
    return double(Counts.Blocks.getBlockProfileCount(Each).value_or(0));
  };

  std::vector<Copy> Copies;
  JumpCounts Diverted;
  for (const Tail &Shared : sharedTails(MF)) {
    double Dispatches = 0;
    for (Block *Each : Shared.blocks())
      if (isDispatch(*Each) && Counts.Loops.getLoopFor(Each))
        Dispatches += CountOf(Each);
    if (!Summary.isHotCount(uint64_t(Dispatches)))
      continue;
    Block *Start = &Shared.start();
    for (Block *Source : Blocks(from_range, Start->predecessors())) {
      if (Shared.contains(Source) || !hasPlainJumps(*Source))
        continue;
      double Count = CountOf(Source) * oddsOf(*Source, *Start) -
                     Diverted.lookup({Source, Start});
      if (Count >= LeastShare * Dispatches)
        divert(Copies.emplace_back(Copy{Source, Shared, Count}), Diverted);
    }
  }
  while (Copies.size() > MaxCopies)
    Copies.erase(min_element(Copies, [](const Copy &A, const Copy &B) {
      return A.Count < B.Count;
    }));
  return Copies;
}

static Block &cloneAfter(Block &Previous, Block &Original) {
  MachineFunction &MF = *Previous.getParent();
  Block &Clone = addBlockLike(Original, Previous, Original.getBasicBlock());
  for (const MachineInstr &Each : Original)
    Clone.push_back(MF.CloneMachineInstr(&Each));
  for (auto Next = Original.succ_begin(); Next != Original.succ_end(); ++Next)
    Clone.copySuccessor(&Original, Next);
  return Clone;
}

/// The copy goes right after its source, where the same unwind rules hold.
static void makeCopy(const Copy &Wanted) {
  Block *Source = Wanted.Source, *AfterSource = Source->getNextNode();
  // An earlier copy may have taken this jump too. The last jump keeps the
  // original, so that no block becomes unreachable.
  Block &Start = Wanted.Copied.start();
  if (!Source->isSuccessor(&Start) ||
      all_of(Start.predecessors(), [&](Block *Each) {
        return Each == Source || Wanted.Copied.contains(Each);
      }))
    return;
  SmallDenseMap<Block *, Block *> Clones;
  Block *Last = Source;
  for (Block *Each : Wanted.Copied.blocks())
    Clones[Each] = Last = &cloneAfter(*Last, *Each);

  auto Redirect = [&](Block &From, Block *FallThrough) {
    for (Block *To : Blocks(from_range, From.successors()))
      if (Block *Clone = Clones.lookup(To))
        From.ReplaceUsesOfBlockWith(To, Clone);
    From.updateTerminator(Clones.lookup_or(FallThrough, FallThrough));
  };
  Redirect(*Source, AfterSource);
  for (Block *Each : Wanted.Copied.blocks())
    if (!isDispatch(*Each))
      Redirect(*Clones[Each], Each->getNextNode());
}

bool threadDispatches(MachineFunction &MF) {
  if (MF.hasBBSections() || MF.getFunction().hasOptSize() ||
      none_of(MF, isDispatch))
    return false;
  std::vector<Copy> Copies = chooseCopies(MF);
  for_each(Copies, makeCopy);
  return !Copies.empty();
}

} // namespace hotweave
