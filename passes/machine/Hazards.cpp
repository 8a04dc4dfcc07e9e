#include "passes/machine/Hazards.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCDwarf.h"
#include "llvm/Support/Regex.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace hotweave {

static StringRef assemblyText(const MachineInstr &Assembly) {
  return Assembly.getOperand(InlineAsm::MIOp_AsmString).getSymbolName();
}

/// Whether a `1f` or `1b` in \p Text means a label in another statement.
static bool borrowsNumberedLabel(StringRef Text) {
  static const Regex Reference(
      "(^|[^0-9A-Za-z_.])([0-9]+)([bf])([^0-9A-Za-z_]|$)");
  SmallVector<StringRef, 5> Parts;
  for (StringRef Rest = Text; Reference.match(Rest, &Parts);) {
    size_t End = Parts[3].end() - Text.begin();
    Rest = Text.drop_front(End);
    Regex Definition(("(^|[^0-9A-Za-z_.{])" + Parts[2] + "[ \t]*:").str());
    if (!Definition.match(Parts[3] == "f" ? Rest : Text.take_front(End)))
      return true;
  }
  return false;
}

/// Whether the text may use a label or the assembler's state from another
/// statement, or holds a branch too short to follow a block that moves.
static bool dependsOnOrder(const MachineInstr &Assembly) {
  static const Regex Stateful(
      "(^|[^0-9A-Za-z_])\\.(cfi_|(macro|purgem|set|equ|ifn?def)[ \t])",
      Regex::IgnoreCase);
  static const Regex ShortBranch(
      "(j[er]?cxz|loop[a-z]*|\\.byte|tbn?z|\\.inst)[ \t]", Regex::IgnoreCase);
  StringRef Text = assemblyText(Assembly);
  return Stateful.match(Text) || borrowsNumberedLabel(Text) ||
         (Assembly.getOpcode() == TargetOpcode::INLINEASM_BR &&
          ShortBranch.match(Text));
}

bool usesCfiFixup(const MachineFunction &MF) {
  return MF.getTarget().Options.EnableCFIFixup &&
         MF.getSubtarget().getFrameLowering()->enableCFIFixup(MF);
}

static bool hasFrameRule(const MachineBasicBlock &Block,
                         MachineInstr::MIFlag Phase) {
  // Return-address signing is still a pseudo-instruction, without its CFI.
  return any_of(Block, [&](const MachineInstr &Each) {
    return Each.getFlag(Phase) && (Each.isCFIInstruction() || Each.isPseudo());
  });
}

static bool buildsFrame(const MachineBasicBlock &Block) {
  return hasFrameRule(Block, MachineInstr::FrameSetup);
}

static bool dropsFrame(const MachineBasicBlock &Block) {
  return hasFrameRule(Block, MachineInstr::FrameDestroy);
}

/// Tail merging can leave half an epilogue in another block.
static bool leavesEpilogueUnfinished(const MachineBasicBlock &Block) {
  return dropsFrame(Block) && any_of(Block.successors(), [](const auto *Next) {
           return dropsFrame(*Next);
         });
}

const MachineBasicBlock *orderedPrologue(const MachineFunction &MF) {
  if (!usesCfiFixup(MF))
    return nullptr;
  auto Found = find_if(MF, buildsFrame);
  return Found == MF.end() ? nullptr : &*Found;
}

/// Whether LLVM can restate the frame at the start of any block. AArch64's
/// pass knows a whole frame or none; x86's follows no DWARF expression.
static bool canRestateFrame(const MachineFunction &MF) {
  if (usesCfiFixup(MF))
    return count_if(MF, buildsFrame) <= 1 &&
           none_of(MF, leavesEpilogueUnfinished);
  return none_of(MF.getFrameInstructions(), [](const MCCFIInstruction &Each) {
    return Each.getOperation() == MCCFIInstruction::OpEscape;
  });
}

std::optional<Outcome> obstacleToLayout(const MachineFunction &MF) {
  const Function &F = MF.getFunction();
  if (F.hasOptNone() || F.hasFnAttribute(Attribute::Naked))
    return Outcome::NotOptimized;
  BasicBlockSection Sections = MF.getTarget().getBBSectionsType();
  if (MF.hasBBSections() && Sections != BasicBlockSection::None)
    return Outcome::HasBlockSections;
  if (MF.size() == 1)
    return std::nullopt;
  for (const MachineBasicBlock &Block : MF)
    for (const MachineInstr &Each : Block)
      if (Each.isInlineAsm() && dependsOnOrder(Each))
        return Outcome::FragileAssembly;
  if (!canRestateFrame(MF))
    return Outcome::FragileUnwinding;
  return std::nullopt;
}

static bool maySplit(const MachineFunction &MF) {
  const Function &F = MF.getFunction();
  // Stack maps record places as offsets from the function's start.
  bool HasStackMaps = F.hasGC() || MF.getFrameInfo().hasStackMap() ||
                      MF.getFrameInfo().hasPatchPoint();
  return MF.getSubtarget().getInstrInfo()->isFunctionSafeToSplit(MF) &&
         !HasStackMaps &&
         // No direct jump is sure to reach another section.
         MF.getTarget().getCodeModel() != CodeModel::Large &&
         !F.getParent()->getNamedValue((F.getName() + ".cold").str());
}

/// The program may subtract two labels, which takes one section.
static bool mayHaveLabel(const MachineBasicBlock &Block) {
  return Block.isIRBlockAddressTaken() || Block.isInlineAsmBrIndirectTarget() ||
         any_of(Block, [](const MachineInstr &Each) {
           return Each.getOpcode() == TargetOpcode::INLINEASM_BR ||
                  (Each.isInlineAsm() &&
                   assemblyText(Each).find_first_of(":.") != StringRef::npos);
         });
}

/// The prologue stays with the entry. So do the blocks that can run without it
/// if unwind tables are not asynchronous: LLVM then states a part's frame once,
/// for its first block.
static df_iterator_default_set<const MachineBasicBlock *>
pinnedByUnwinding(const MachineFunction &MF) {
  df_iterator_default_set<const MachineBasicBlock *> Blocks;
  const MachineBasicBlock *Prologue = orderedPrologue(MF);
  if (!Prologue)
    return Blocks;
  Blocks.insert(Prologue);
  // The search adds what it visits, and stops at what is there.
  if (!MF.getSubtarget().getFrameLowering()->enableFullCFIFixup(MF))
    for_each(depth_first_ext(&MF, Blocks), [](const MachineBasicBlock *) {});
  return Blocks;
}

PlanSettings splitLimits(const MachineFunction &MF) {
  const TargetInstrInfo &Target = *MF.getSubtarget().getInstrInfo();
  auto ForUnwinding = pinnedByUnwinding(MF);
  // The no-op before a cold landing pad would displace its `bti`.
  bool PinPads = MF.getFunction().hasFnAttribute("branch-target-enforcement");
  PlanSettings Limits;
  Limits.Split = maySplit(MF);
  for (const MachineBasicBlock &Block : MF)
    Limits.Pinned.push_back(
        mayHaveLabel(Block) || ForUnwinding.contains(&Block) ||
        (PinPads && Block.isEHPad()) || !Target.isMBBSafeToSplitToCold(Block));
  return Limits;
}

} // namespace hotweave
