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

/// Moves the blocks that are reachable from the prologue to after it, as
/// CFIFixup requires. They keep their order among themselves.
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

/// If \p Block ends in a conditional jump and then an unconditional one, makes
/// the conditional jump go to the block numbered \p Favoured.
static void favourTarget(MachineBasicBlock &Block, uint32_t Favoured) {
  const TargetInstrInfo &Target =
      *Block.getParent()->getSubtarget().getInstrInfo();
  MachineBasicBlock *Taken = nullptr, *Other = nullptr;
  SmallVector<MachineOperand, 4> Condition;
  if (Target.analyzeBranch(Block, Taken, Other, Condition) || !Other)
    return;
  if (uint32_t(Other->getNumber()) != Favoured ||
      Target.reverseBranchCondition(Condition))
    return;
  DebugLoc Location = Block.findBranchDebugLoc();
  Target.removeBranch(Block);
  Target.insertBranch(Block, Other, Taken, Condition, Location);
}

void rearrange(MachineFunction &MF, Plan Layout, ArrayRef<uint32_t> Favoured) {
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
    // An alignment above the target's default was asked for in the source, as
    // by `code_align`, so it stays.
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
    favourTarget(Block, Favoured[Block.getNumber()]);
  repairAfterMoving(MF);
  if (!IsSplit)
    clearSectionMarks(MF);
}

} // namespace hotweave
