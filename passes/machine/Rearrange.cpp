#include "passes/machine/Rearrange.h"
#include "passes/machine/Hazards.h"
#include "passes/machine/Repairs.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/CodeGen/BasicBlockSectionUtils.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Function.h"

using namespace llvm;

namespace hotweave {

/// Moves the blocks that have a frame behind the prologue, keeping their order.
static void keepPrologueFirst(const MachineFunction &MF, Plan &Layout) {
  const MachineBasicBlock *Prologue = orderedPrologue(MF);
  if (!Prologue || Prologue == &MF.front())
    return;
  std::vector<bool> Follows(MF.size());
  for (const MachineBasicBlock *Block : depth_first(Prologue))
    Follows[Block->getNumber()] = Block != Prologue;
  std::stable_partition(
      Layout.Order.begin(),
      std::next(find(Layout.Order, uint32_t(Prologue->getNumber()))),
      [&](uint32_t Node) { return !Follows[Node]; });
}

static void clearSectionMarks(MachineFunction &MF) {
  for (MachineBasicBlock &Block : MF) {
    Block.setIsBeginSection(false);
    Block.setIsEndSection(false);
  }
}

/// Where a block needs both a conditional and a plain jump, gives the first to
/// the hotter target, which then takes one branch instead of two.
static void favourHotTarget(MachineBasicBlock &Block, const FlowGraph &Flow) {
  const TargetInstrInfo &Target =
      *Block.getParent()->getSubtarget().getInstrInfo();
  MachineBasicBlock *Taken = nullptr, *Other = nullptr;
  SmallVector<MachineOperand, 4> Condition;
  if (Target.analyzeBranch(Block, Taken, Other, Condition) || !Other)
    return;
  auto CountTo = [&](const MachineBasicBlock *Next) -> uint64_t {
    for (uint32_t Jump : Flow.Out[Block.getNumber()])
      if (int(Flow.Edges[Jump].To) == Next->getNumber())
        return Flow.Edges[Jump].Count;
    return 0;
  };
  if (CountTo(Other) <= CountTo(Taken) ||
      Target.reverseBranchCondition(Condition))
    return;
  DebugLoc Location = Block.findBranchDebugLoc();
  Target.removeBranch(Block);
  Target.insertBranch(Block, Other, Taken, Condition, Location);
}

void rearrange(MachineFunction &MF, const FlowGraph &Flow, Plan Layout) {
  MF.RenumberBlocks();
  keepPrologueFirst(MF, Layout);
  bool IsSplit = Layout.HotCount < Layout.Order.size();

  // This also undoes any split by -fsplit-machine-functions.
  clearSectionMarks(MF);
  MF.setBBSectionsType(IsSplit ? BasicBlockSection::Preset
                               : BasicBlockSection::None);
  const TargetLowering &Lowering = *MF.getSubtarget().getTargetLowering();
  bool MayPad = !MF.getFunction().hasOptSize();
  std::vector<uint32_t> Rank(Layout.Order.size());
  for (auto [Position, Node] : enumerate(Layout.Order)) {
    Rank[Node] = Position;
    MachineBasicBlock &Block = *MF.getBlockNumbered(Node);
    Block.setSectionID(Position < Layout.HotCount
                           ? MBBSectionID(0)
                           : MBBSectionID::ColdSectionID);
    // More than the target's own choice was asked for, as by `code_align`.
    if (Node == 0 || Block.getAlignment() > Lowering.getPrefLoopAlignment())
      continue;
    if (MayPad && Layout.Aligned[Node])
      Block.setAlignment(Lowering.getPrefLoopAlignment(),
                         Lowering.getMaxPermittedBytesForAlignment(&Block));
    else
      Block.setAlignment(Align(1), 0);
  }

  sortBasicBlocksAndUpdateBranches(
      MF, [&](const MachineBasicBlock &A, const MachineBasicBlock &B) {
        return Rank[A.getNumber()] < Rank[B.getNumber()];
      });
  for (MachineBasicBlock &Block : MF)
    favourHotTarget(Block, Flow);
  repairAfterMoving(MF);
  if (!IsSplit)
    clearSectionMarks(MF);
}

} // namespace hotweave
