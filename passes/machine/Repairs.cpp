#include "passes/machine/Repairs.h"
#include "passes/machine/Hazards.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/MC/MCDwarf.h"
#include "llvm/Target/TargetMachine.h"
#include <set>

using namespace llvm;

namespace hotweave {

/// Whether \p Each is sure to emit bytes. Inline assembly may be empty.
static bool isCode(const MachineInstr &Each) {
  return !Each.isMetaInstruction() && !Each.isInlineAsm() &&
         !Each.isPseudoProbe();
}

/// Adds a no-op where the cold part would otherwise be empty, or start with a
/// landing pad. The exception table takes a pad at offset zero to mean "no
/// pad", and an empty part would share its address with the next function's
/// unwind entry. Blocks can become empty when their branches are updated.
static void padColdStart(MachineBasicBlock &Start) {
  MachineFunction &MF = *Start.getParent();
  for (MachineBasicBlock &Block : make_range(Start.getIterator(), MF.end())) {
    if (Block.isEHPad() || (&Block == &MF.back() && none_of(Block, isCode)))
      return MF.getSubtarget().getInstrInfo()->insertNoop(Block, Block.begin());
    if (any_of(Block, isCode))
      return;
  }
}

/// The DWARF numbers of the registers that are saved on the stack when \p Goal
/// starts. Every path to a block saves the same ones, so this follows any one.
static std::set<unsigned> savedBefore(MachineBasicBlock &Goal) {
  MachineFunction &MF = *Goal.getParent();
  auto Search = std::find(df_begin(&MF), df_end(&MF), &Goal);
  std::set<unsigned> Saved;
  for (unsigned I = 0; I + 1 < Search.getPathLength(); ++I)
    for (const MachineInstr &Each : *Search.getPath(I)) {
      if (!Each.isCFIInstruction())
        continue;
      const MCCFIInstruction &Rule =
          MF.getFrameInstructions()[Each.getOperand(0).getCFIIndex()];
      if (Rule.getOperation() == MCCFIInstruction::OpOffset)
        Saved.insert(Rule.getRegister());
      else if (Rule.getOperation() == MCCFIInstruction::OpRestore)
        Saved.erase(Rule.getRegister());
    }
  return Saved;
}

/// On x86, LLVM starts a cold part's unwind entry by declaring that every
/// register which the prologue saves is on the stack, even if the part's first
/// block runs without a frame. A signal handler or debugger would then read
/// those registers from unused stack, so this marks them as unchanged.
static void retractUnsavedRegisters(MachineBasicBlock &Start) {
  MachineFunction &MF = *Start.getParent();
  if (usesCfiFixup(MF))
    return;
  std::set<unsigned> Unsaved;
  for (const MCCFIInstruction &Rule : MF.getFrameInstructions())
    if (Rule.getOperation() == MCCFIInstruction::OpOffset)
      Unsaved.insert(Rule.getRegister());
  for (unsigned Register : savedBefore(Start))
    Unsaved.erase(Register);
  const TargetInstrInfo &Target = *MF.getSubtarget().getInstrInfo();
  // This uses `.cfi_same_value`, because LLVM would treat `.cfi_restore` as
  // cancelling a save later in the block.
  for (unsigned Register : Unsaved)
    BuildMI(Start, Start.begin(), DebugLoc(),
            Target.get(TargetOpcode::CFI_INSTRUCTION))
        .addCFIIndex(MF.addFrameInst(
            MCCFIInstruction::createSameValue(nullptr, Register)));
}

/// A Cortex-A53 may miscompute a multiply-add right after a memory access. LLVM
/// has already put no-ops between such pairs, but a new fall-through can create
/// another pair.
static void avoidErratum835769(MachineFunction &MF) {
  const TargetSubtargetInfo &Subtarget = MF.getSubtarget();
  if (!MF.getTarget().getTargetTriple().isAArch64() ||
      !Subtarget.checkFeatures("+fix-cortex-a53-835769"))
    return;
  const TargetInstrInfo &Target = *Subtarget.getInstrInfo();
  bool FollowsAccess = false;
  for (MachineBasicBlock &Block : MF) {
    auto Code = make_filter_range(Block, isCode);
    if (Code.empty())
      continue;
    StringRef First = Target.getName(Code.begin()->getOpcode());
    if (FollowsAccess && is_contained({"MADDXrrr", "MSUBXrrr", "SMADDLrrr",
                                       "SMSUBLrrr", "UMADDLrrr", "UMSUBLrrr"},
                                      First))
      Target.insertNoop(Block, *Code.begin());
    const MachineInstr &Last = *std::prev(Code.end());
    FollowsAccess = Last.mayLoadOrStore() ||
                    Target.getName(Last.getOpcode()).starts_with("PRF");
  }
}

void repairAfterMoving(MachineFunction &MF) {
  avoidErratum835769(MF);
  auto Cold = find_if(MF, [](const MachineBasicBlock &Block) {
    return Block.getSectionID() == MBBSectionID::ColdSectionID;
  });
  if (Cold == MF.end())
    return;
  padColdStart(*Cold);
  retractUnsavedRegisters(*Cold);
}

} // namespace hotweave
