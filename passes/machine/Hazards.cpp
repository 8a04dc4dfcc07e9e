#include "passes/machine/Hazards.h"
#include "passes/machine/InlineAssembly.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCDwarf.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace hotweave {

bool usesCfiFixup(const MachineFunction &MF) {
  return MF.getTarget().Options.EnableCFIFixup &&
         MF.getSubtarget().getFrameLowering()->enableCFIFixup(MF);
}

static bool hasFrameRule(const MachineBasicBlock &Block,
                         MachineInstr::MIFlag Phase) {
  // Pseudo-instructions count too: return-address signing is still one at this
  // point, and gets its CFI later.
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

/// Whether LLVM can write correct unwind rules for any order of the blocks.
/// AArch64's CFIFixup pass needs each block to start with a whole frame or
/// none. x86's CFIInstrInserter cannot follow a `.cfi_escape`.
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
  if (assemblyDependsOnOrder(MF))
    return Outcome::FragileAssembly;
  if (!canRestateFrame(MF))
    return Outcome::FragileUnwinding;
  return std::nullopt;
}

/// Asks the target whether the function may be split, with its section prefix
/// hidden. LLVM refuses any function that the prefix marks as cold, but a hot
/// function can get that prefix when inlining has used up its entry count.
static bool targetCanSplit(MachineFunction &MF) {
  Function &F = MF.getFunction();
  MDNode *Prefix = F.getMetadata(LLVMContext::MD_section_prefix);
  F.setMetadata(LLVMContext::MD_section_prefix, nullptr);
  bool IsSafe = MF.getSubtarget().getInstrInfo()->isFunctionSafeToSplit(MF);
  F.setMetadata(LLVMContext::MD_section_prefix, Prefix);
  return IsSafe;
}

static bool maySplit(MachineFunction &MF) {
  const Function &F = MF.getFunction();
  // Stack maps hold offsets from the function's start, so they need one
  // section.
  bool HasStackMaps = F.hasGC() || MF.getFrameInfo().hasStackMap() ||
                      MF.getFrameInfo().hasPatchPoint();
  return targetCanSplit(MF) && !HasStackMaps &&
         // In this model, a direct jump may not reach another section.
         MF.getTarget().getCodeModel() != CodeModel::Large &&
         !F.getParent()->getNamedValue((F.getName() + ".cold").str());
}

/// Whether the program may refer to a label in \p Block. Such a block is not
/// split off, since two labels can be subtracted only within one section.
static bool mayHaveLabel(const MachineBasicBlock &Block) {
  return Block.isIRBlockAddressTaken() || Block.isInlineAsmBrIndirectTarget() ||
         any_of(Block, isAssemblyWithLabels);
}

/// The blocks that must stay in the entry's part for unwinding to work. The
/// prologue is always one. Without asynchronous unwind tables, so are the
/// blocks that can run before it, since LLVM then gives a whole part the unwind
/// rules of its first block.
static df_iterator_default_set<const MachineBasicBlock *>
pinnedByUnwinding(const MachineFunction &MF) {
  df_iterator_default_set<const MachineBasicBlock *> Blocks;
  const MachineBasicBlock *Prologue = orderedPrologue(MF);
  if (!Prologue)
    return Blocks;
  Blocks.insert(Prologue);
  // The search adds each block that it visits to the set. It stops at the
  // prologue, which is in the set already.
  if (!MF.getSubtarget().getFrameLowering()->enableFullCFIFixup(MF))
    for_each(depth_first_ext(&MF, Blocks), [](const MachineBasicBlock *) {});
  return Blocks;
}

PlanSettings splitLimits(MachineFunction &MF) {
  const TargetInstrInfo &Target = *MF.getSubtarget().getInstrInfo();
  auto ForUnwinding = pinnedByUnwinding(MF);
  // A cold landing pad may get a no-op at its start (see padColdStart), but
  // under BTI its first instruction must be `bti`.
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
