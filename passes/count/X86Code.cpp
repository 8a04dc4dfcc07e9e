// Counting on x86-64. An increment is one `inc` where the flags are dead.
// Elsewhere it goes through a register, with `lea`.

#include "passes/count/CounterCode.h"
#include "profile/counting/CountFiles.h"
#include "llvm/CodeGen/LiveRegUnits.h"

using namespace llvm;

namespace hotweave {
namespace {

constexpr int64_t WordBytes = 8, RedZoneBytes = 128;
/// The operands of a memory reference.
enum { Base, Scale, Index, Displacement, Segment, MemoryOperands };

class X86Code : public CounterCode {
public:
  explicit X86Code(const TargetMachine &Target) : CounterCode(Target) {
    for (StringRef Name : {"EFLAGS", "R11", "R10", "R9", "R8", "RDI", "RSI",
                           "RCX", "RDX", "RAX"})
      Candidates.push_back(registerNamed(Name));
  }

  StringRef runtime() const override {
    return ".att_syntax\n"
#include "X86Runtime.inc"
        ;
  }
  void chooseScratch(const LiveRegUnits &Live,
                     CounterSpot &Spot) const override;
  void increment(const CounterSpot &Spot, const MachineOperand &Counter,
                 FrameRules &Rules) const override;
  void countTarget(MachineInstr &Call, MachineBasicBlock::iterator Before,
                   FrameRules &Rules) const override;
  bool isBranchTarget(const MachineInstr &Each) const override {
    return Each.getOpcode() == EndBranch;
  }

private:
  void addThrough(MCRegister Scratch, const CounterSpot &Spot,
                  const MachineOperand &Counter) const;
  void addTo(MCRegister Changed, int64_t Amount, const CounterSpot &Spot) const;

  const unsigned Increment = opcodeNamed("INC64m"),
                 Load = opcodeNamed("MOV64rm"), Store = opcodeNamed("MOV64mr"),
                 LoadAddress = opcodeNamed("LEA64r"),
                 PushRegister = opcodeNamed("PUSH64r"),
                 PushMemory = opcodeNamed("PUSH64rmm"),
                 DirectCall = opcodeNamed("CALL64pcrel32"),
                 EndBranch = opcodeNamed("ENDBR64");
  const MCRegister Flags = registerNamed("EFLAGS"), Rip = registerNamed("RIP"),
                   Rsp = registerNamed("RSP"), Rax = registerNamed("RAX");
  SmallVector<MCRegister> Candidates;
};

} // namespace

static const MachineInstrBuilder &
addMemory(const MachineInstrBuilder &Instruction, MCRegister From,
          const MachineOperand &Offset = MachineOperand::CreateImm(0)) {
  return Instruction.addReg(From).addImm(1).addReg(0).add(Offset).addReg(0);
}

void X86Code::chooseScratch(const LiveRegUnits &Live, CounterSpot &Spot) const {
  takeDead(Candidates, Live, Spot);
  Spot.Cost = Spot.Scratch[0] == Flags ? 1 : Spot.Scratch[0] ? 1.5 : 4;
}

void X86Code::addTo(MCRegister Changed, int64_t Amount,
                    const CounterSpot &Spot) const {
  addMemory(build(Spot, LoadAddress).addDef(Changed), Changed,
            MachineOperand::CreateImm(Amount));
}

void X86Code::addThrough(MCRegister Scratch, const CounterSpot &Spot,
                         const MachineOperand &Counter) const {
  addMemory(build(Spot, Load).addDef(Scratch), Rip, Counter);
  addTo(Scratch, 1, Spot);
  addMemory(build(Spot, Store), Rip, Counter).addReg(Scratch);
}

void X86Code::increment(const CounterSpot &Spot, const MachineOperand &Counter,
                        FrameRules &Rules) const {
  if (Spot.Scratch[0] == Flags) {
    addMemory(build(Spot, Increment), Rip, Counter);
    return;
  }
  if (Spot.Scratch[0])
    return addThrough(Spot.Scratch[0], Spot, Counter);

  // The function may keep data in the red zone, so this spills below it.
  constexpr int64_t Depth = RedZoneBytes + WordBytes;
  addTo(Rsp, -Depth, Spot);
  Rules.lowerStack(*Spot.Block, Spot.Before, Depth);
  addMemory(build(Spot, Store), Rsp).addReg(Rax, RegState::Undef);
  addThrough(Rax, Spot, Counter);
  addMemory(build(Spot, Load).addDef(Rax), Rsp);
  addTo(Rsp, Depth, Spot);
  Rules.restore(*Spot.Block, Spot.Before);
}

void X86Code::countTarget(MachineInstr &Call,
                          MachineBasicBlock::iterator Before,
                          FrameRules &Rules) const {
  StringRef Name = nameOf(Call);
  bool ByRegister = Name.starts_with("CALL64r") || Name.starts_with("TAILJMPr");
  if (!ByRegister && !Name.starts_with("CALL64m") &&
      !Name.starts_with("TAILJMPm"))
    return;
  // A tail call might read its target from the red zone, which a push destroys.
  if (!ByRegister && Call.getOperand(Base).getReg() == Rsp &&
      Call.getOperand(Displacement).isImm() &&
      Call.getOperand(Displacement).getImm() < 0)
    return;

  CounterSpot Spot{Call.getParent(), Before};
  MachineInstrBuilder Push =
      build(Spot, ByRegister ? PushRegister : PushMemory);
  for (int Position = 0; Position < (ByRegister ? 1 : MemoryOperands);
       ++Position) {
    const MachineOperand &Operand = Call.getOperand(Position);
    if (Operand.isReg())
      Push.addReg(Operand.getReg(), RegState::Undef);
    else
      Push.add(Operand);
  }
  Rules.lowerStack(*Spot.Block, Before, WordBytes);
  build(Spot, DirectCall).addExternalSymbol(HOTWEAVE_COUNT_CALL_SYMBOL);
  Rules.restore(*Spot.Block, Before);
}

std::unique_ptr<CounterCode> makeX86Code(const TargetMachine &Target) {
  return std::make_unique<X86Code>(Target);
}

} // namespace hotweave
