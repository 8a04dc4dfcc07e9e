// LLVM's SplitCriticalEdge is of no use here. After register allocation it
// cannot find a block's jump table, and it refuses any block whose branches it
// cannot analyse.

#include "passes/count/EdgeSplitter.h"
#include "passes/host/MachineBlocks.h"
#include "llvm/CodeGen/MachineJumpTableInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"

using namespace llvm;

namespace hotweave {

/// A table's address may be computed in another block, so its users are found
/// by their successors. Tail duplication gives one table several users.
EdgeSplitter::EdgeSplitter(MachineFunction &MF, bool MayMoveCode)
    : MF(MF), MayMoveCode(MayMoveCode) {
  for (const Block &Each : MF)
    if (jumpsIndirectly(Each))
      Dispatches[&Each];
  if (!MF.getJumpTableInfo())
    return;
  for (auto [Number, Table] :
       enumerate(MF.getJumpTableInfo()->getJumpTables())) {
    if (Table.MBBs.empty())
      continue;
    SmallPtrSet<const Block *, 16> Targets(from_range, Table.MBBs);
    SmallVector<Dispatch *> Users;
    for (const Block *Source : Table.MBBs.front()->predecessors())
      if (auto Found = Dispatches.find(Source);
          Found != Dispatches.end() && all_of(Targets, [&](const Block *Each) {
            return Source->isSuccessor(Each);
          }))
        Users.push_back(&Found->second);
    for (Dispatch *User : Users) {
      User->Tables.push_back(Number);
      User->SharesTables |= Users.size() > 1;
    }
  }
}

/// The block that \p From runs into, if any.
static MachineBasicBlock *fallThroughOf(MachineBasicBlock &From) {
  MachineBasicBlock *Next = From.getNextNode();
  auto Last = From.getLastNonDebugInstr();
  bool FallsThrough = Next && From.isSuccessor(Next) && !Next->isEHPad() &&
                      (Last == From.end() || !Last->isBarrier());
  return FallsThrough ? Next : nullptr;
}

/// The terminator of \p From that names \p To, if any.
static const MachineInstr *jumpTo(const MachineBasicBlock &To,
                                  const MachineBasicBlock &From) {
  for (const MachineInstr &Jump : From.terminators())
    for (const MachineOperand &Each : Jump.operands())
      if (Each.isMBB() && Each.getMBB() == &To)
        return &Jump;
  return nullptr;
}

bool EdgeSplitter::isInTable(const Block &Target,
                             const Dispatch &Source) const {
  return any_of(Source.Tables, [&](unsigned Number) {
    return is_contained(MF.getJumpTableInfo()->getJumpTables()[Number].MBBs,
                        &Target);
  });
}

EdgeSplitter::Way EdgeSplitter::wayOf(Block &From, const Block &To) const {
  if (To.isEHPad() || (To.isInlineAsmBrIndirectTarget() &&
                       any_of(From, [](const MachineInstr &Each) {
                         return Each.getOpcode() == TargetOpcode::INLINEASM_BR;
                       })))
    return Way::SideExit;
  if (auto Found = Dispatches.find(&From); Found != Dispatches.end()) {
    if (To.hasAddressTaken())
      return Way::Computed;
    if (isInTable(To, Found->second))
      return Found->second.SharesTables ? Way::Computed : Way::Jump;
  }
  const MachineInstr *Jump = jumpTo(To, From);
  if (Jump && !Jump->isBranch())
    return Way::Computed;
  if (fallThroughOf(From) == &To)
    return Way::FallThrough;
  return Jump ? Way::Jump : Way::Computed;
}

/// The block that a new block on an edge from \p From should follow. Right
/// after \p From the unwind rules are always right, but the other edge needs a
/// jump.
MachineBasicBlock &EdgeSplitter::placeAfter(Block &From, bool IsFallThrough) {
  if (IsFallThrough)
    return From;
  if (MayMoveCode)
    return *find_if(reverse(MF),
                    [&](const Block &Each) { return Each.sameSection(&From); });
  if (Block *Next = fallThroughOf(From))
    MF.getSubtarget().getInstrInfo()->insertUnconditionalBranch(
        From, Next, From.findBranchDebugLoc());
  return From;
}

MachineBasicBlock &EdgeSplitter::split(Block &From, Block &To) {
  bool IsFallThrough = fallThroughOf(From) == &To;
  Block &Previous = placeAfter(From, IsFallThrough);
  Block &Added = addBlockLike(To, Previous);
  Added.setSectionID(Previous.getSectionID());
  Added.setIsEndSection(Previous.isEndSection());
  Previous.setIsEndSection(false);

  Added.addSuccessor(&To, BranchProbability::getOne());
  From.ReplaceUsesOfBlockWith(&To, &Added);
  for (unsigned Number : Dispatches.lookup(&From).Tables)
    if (!Dispatches[&From].SharesTables)
      MF.getJumpTableInfo()->ReplaceMBBInJumpTable(Number, &To, &Added);
  if (!IsFallThrough)
    MF.getSubtarget().getInstrInfo()->insertUnconditionalBranch(
        Added, &To, From.findBranchDebugLoc());
  return Added;
}

} // namespace hotweave
