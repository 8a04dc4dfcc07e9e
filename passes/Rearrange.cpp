#include "passes/Rearrange.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/CodeGen/BasicBlockSectionUtils.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/Support/Regex.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace hotweave {

static StringRef assemblyText(const MachineInstr &Assembly) {
  return Assembly.getOperand(InlineAsm::MIOp_AsmString).getSymbolName();
}

/// Whether the text may use a label, or unwinding state, from another
/// statement, or holds a branch too short to follow a block that moves.
static bool dependsOnOrder(const MachineInstr &Assembly) {
  static const Regex ShortBranch(
      "(j[er]?cxz|loop[a-z]*|\\.byte|tbn?z|\\.inst)[ \t]", Regex::IgnoreCase);
  static const Regex NumberedLabel(
      "(^|[^0-9A-Za-z_.])([0-9]+)[bf]([^0-9A-Za-z_]|$)");
  StringRef Text = assemblyText(Assembly);
  if (Text.contains(".cfi_") ||
      (Assembly.getOpcode() == TargetOpcode::INLINEASM_BR &&
       ShortBranch.match(Text)))
    return true;
  SmallVector<StringRef, 4> Use;
  for (StringRef Rest = Text; NumberedLabel.match(Rest, &Use);
       Rest = Rest.substr(Use[2].end() - Rest.begin()))
    if (!Text.contains((Use[2] + ":").str()))
      return true;
  return false;
}

std::optional<Outcome> obstacleToLayout(const MachineFunction &MF) {
  const Function &F = MF.getFunction();
  if (F.hasOptNone() || F.hasFnAttribute(Attribute::Naked))
    return Outcome::NotOptimized;
  BasicBlockSection Sections = MF.getTarget().getBBSectionsType();
  if (MF.hasBBSections() && Sections != BasicBlockSection::None)
    return Outcome::HasBlockSections;
  for (const MachineBasicBlock &Block : MF)
    for (const MachineInstr &Each : Block)
      if (Each.isInlineAsm() && MF.size() > 1 && dependsOnOrder(Each))
        return Outcome::FragileAssembly;
  return std::nullopt;
}

/// The block that describes the frame, on targets whose unwind tables are
/// repaired by a pass that expects it before all the blocks that it leads to.
static const MachineBasicBlock *orderedPrologue(const MachineFunction &MF) {
  if (!MF.getTarget().Options.EnableCFIFixup ||
      !MF.getSubtarget().getFrameLowering()->enableCFIFixup(MF))
    return nullptr;
  for (const MachineBasicBlock &Block : reverse(MF))
    for (const MachineInstr &Each : Block)
      if (Each.isCFIInstruction() && Each.getFlag(MachineInstr::FrameSetup))
        return &Block;
  return nullptr;
}

PlanSettings splitLimits(const MachineFunction &MF) {
  const TargetInstrInfo &Target = *MF.getSubtarget().getInstrInfo();
  const Function &F = MF.getFunction();
  PlanSettings Limits;
  // Stack maps record places as offsets from the function's start.
  Limits.Split = Target.isFunctionSafeToSplit(MF) && !F.hasGC() &&
                 !MF.getFrameInfo().hasStackMap() &&
                 !MF.getFrameInfo().hasPatchPoint();
  const MachineBasicBlock *Prologue = orderedPrologue(MF);
  for (const MachineBasicBlock &Block : MF) {
    // The program may subtract two labels, which takes one section.
    bool IsLabelled =
        Block.isIRBlockAddressTaken() || Block.isInlineAsmBrIndirectTarget() ||
        any_of(Block, [](const MachineInstr &Each) {
          return Each.isInlineAsm() && !assemblyText(Each).empty();
        });
    Limits.Pinned.push_back(IsLabelled || &Block == Prologue ||
                            !Target.isMBBSafeToSplitToCold(Block));
  }
  return Limits;
}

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

static bool hasCode(const MachineBasicBlock &Block) {
  return any_of(Block, [](const MachineInstr &Each) {
    return !Each.isMetaInstruction() && !Each.isInlineAsm();
  });
}

void rearrange(MachineFunction &MF, const FlowGraph &Flow, Plan Layout) {
  MF.RenumberBlocks();
  keepPrologueFirst(MF, Layout);
  // An empty cold part would share its address, and so its unwind entry, with
  // the next function.
  if (none_of(drop_begin(Layout.Order, Layout.HotCount), [&](uint32_t Node) {
        return hasCode(*MF.getBlockNumbered(Node));
      }))
    Layout.HotCount = Layout.Order.size();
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
    if (MayPad && Layout.Aligned[Node])
      Block.setAlignment(Lowering.getPrefLoopAlignment(),
                         Lowering.getMaxPermittedBytesForAlignment(&Block));
    else if (Node != 0)
      Block.setAlignment(Align(1), 0);
  }

  sortBasicBlocksAndUpdateBranches(
      MF, [&](const MachineBasicBlock &A, const MachineBasicBlock &B) {
        return Rank[A.getNumber()] < Rank[B.getNumber()];
      });
  for (MachineBasicBlock &Block : MF)
    favourHotTarget(Block, Flow);
  if (IsSplit)
    avoidZeroOffsetLandingPad(MF);
  else
    clearSectionMarks(MF);
}

} // namespace hotweave
