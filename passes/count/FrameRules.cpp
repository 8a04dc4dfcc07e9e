// The new rules are written as `.cfi_escape`, because LLVM's later passes and
// its assembler track the frame address through any other directive, and cannot
// follow a state that is remembered and restored.

#include "passes/count/FrameRules.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/MC/MCDwarf.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace hotweave {

FrameRules::FrameRules(MachineFunction &MF)
    : MF(MF), OwnRules(MF.getFrameInstructions().size()) {
  const TargetSubtargetInfo &Target = MF.getSubtarget();
  StackPointer = Target.getRegisterInfo()->getDwarfRegNum(
      Target.getTargetLowering()->getStackPointerRegisterToSaveRestore(),
      /*isEH=*/true);
  // On x86, the call has pushed the return address.
  AtStart[&MF.front()].Offset = Target.getTargetTriple().isX86() ? 8 : 0;
  for (MachineBasicBlock *Block : depth_first(&MF)) {
    FrameAddress AtEnd = addressAt(*Block, Block->end());
    for (const MachineBasicBlock *Next : Block->successors())
      AtStart.try_emplace(Next, AtEnd);
  }
}

void FrameRules::addBlock(const MachineBasicBlock &Added,
                          MachineBasicBlock &Source) {
  AtStart.try_emplace(&Added, addressAt(Source, Source.end()));
}

FrameRules::FrameAddress FrameRules::addressAt(MachineBasicBlock &Block,
                                               Place Before) const {
  FrameAddress Address = AtStart.lookup(&Block);
  for (const MachineInstr &Each : make_range(Block.begin(), Before)) {
    if (!Each.isCFIInstruction() ||
        Each.getOperand(0).getCFIIndex() >= OwnRules)
      continue;
    const MCCFIInstruction &Rule =
        MF.getFrameInstructions()[Each.getOperand(0).getCFIIndex()];
    switch (Rule.getOperation()) {
    case MCCFIInstruction::OpDefCfa:
      Address = {Rule.getRegister() == StackPointer, Rule.getOffset()};
      break;
    case MCCFIInstruction::OpDefCfaRegister:
      Address.IsFromStackPointer = Rule.getRegister() == StackPointer;
      break;
    case MCCFIInstruction::OpDefCfaOffset:
      Address.Offset = Rule.getOffset();
      break;
    case MCCFIInstruction::OpAdjustCfaOffset:
      Address.Offset += Rule.getOffset();
      break;
    case MCCFIInstruction::OpEscape:
      if (Rule.getValues().starts_with(dwarf::DW_CFA_def_cfa_expression))
        Address.IsFromStackPointer = false;
      break;
    default:
      break;
    }
  }
  return Address;
}

void FrameRules::insert(MachineBasicBlock &Block, Place Before,
                        StringRef Instructions) {
  if (MF.needsFrameMoves())
    BuildMI(
        Block, Before, DebugLoc(),
        MF.getSubtarget().getInstrInfo()->get(TargetOpcode::CFI_INSTRUCTION))
        .addCFIIndex(MF.addFrameInst(
            MCCFIInstruction::createEscape(nullptr, Instructions)));
}

void FrameRules::lowerStack(MachineBasicBlock &Block, Place Before,
                            int64_t Bytes, StringRef More) {
  SmallString<16> Instructions;
  raw_svector_ostream Out(Instructions);
  Out << char(dwarf::DW_CFA_remember_state);
  if (FrameAddress Address = addressAt(Block, Before);
      Address.IsFromStackPointer) {
    Out << char(dwarf::DW_CFA_def_cfa_offset);
    encodeULEB128(Address.Offset + Bytes, Out);
  }
  Out << More;
  insert(Block, Before, Instructions);
}

void FrameRules::restore(MachineBasicBlock &Block, Place Before) {
  const char Instruction = dwarf::DW_CFA_restore_state;
  insert(Block, Before, {&Instruction, 1});
}

} // namespace hotweave
