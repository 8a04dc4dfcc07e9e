#include "passes/count/CounterCode.h"
#include "llvm/CodeGen/LiveRegUnits.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace hotweave {

std::unique_ptr<CounterCode> CounterCode::create(const TargetMachine &Target) {
  return Target.getTargetTriple().isX86() ? makeX86Code(Target)
                                          : makeAArch64Code(Target);
}

unsigned CounterCode::opcodeNamed(StringRef Name) const {
  const MCInstrInfo &Table = *Target.getMCInstrInfo();
  for (unsigned Opcode = 0; Opcode < Table.getNumOpcodes(); ++Opcode)
    if (Table.getName(Opcode) == Name)
      return Opcode;
  report_fatal_error("hotweave: this LLVM has no instruction " + Name);
}

MCRegister CounterCode::registerNamed(StringRef Name) const {
  const MCRegisterInfo &Table = *Target.getMCRegisterInfo();
  for (unsigned Number = 1; Number < Table.getNumRegs(); ++Number)
    if (Table.getName(Number) == Name)
      return Number;
  report_fatal_error("hotweave: this LLVM has no register " + Name);
}

StringRef CounterCode::nameOf(const MachineInstr &Each) const {
  return Target.getMCInstrInfo()->getName(Each.getOpcode());
}

MachineInstrBuilder CounterCode::build(const CounterSpot &Spot,
                                       unsigned Opcode) const {
  // A source location would make profilers take this for the program's own
  // code.
  return BuildMI(*Spot.Block, Spot.Before, DebugLoc(),
                 Target.getMCInstrInfo()->get(Opcode));
}

void CounterCode::takeDead(ArrayRef<MCRegister> Candidates,
                           const LiveRegUnits &Live, CounterSpot &Spot) {
  const MachineFunction &MF = *Spot.Block->getParent();
  size_t Found = 0;
  for (MCRegister Each : Candidates)
    if (Found < Spot.Scratch.size() && Live.available(Each) &&
        MF.getProperties().hasTracksLiveness() &&
        !MF.getRegInfo().isReserved(Each))
      Spot.Scratch[Found++] = Each;
}

} // namespace hotweave
