// Counting on AArch64. An increment takes two registers, and leaves the flags
// alone.

#include "passes/count/CounterCode.h"
#include "profile/counting/CountFiles.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/CodeGen/LiveRegUnits.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace hotweave {
namespace {

constexpr int64_t WordBytes = 8, PairBytes = 16;

class AArch64Code : public CounterCode {
public:
  explicit AArch64Code(const TargetMachine &Target) : CounterCode(Target) {
    for (int Number = 17; Number >= 0; --Number)
      Candidates.push_back(registerNamed("X" + std::to_string(Number)));
  }

  StringRef runtime() const override {
    return
#include "AArch64Runtime.inc"
        ;
  }
  void chooseScratch(const LiveRegUnits &Live,
                     CounterSpot &Spot) const override;
  void increment(const CounterSpot &Spot, const MachineOperand &Counter,
                 FrameRules &Rules) const override;
  void countTarget(MachineInstr &Call, MachineBasicBlock::iterator Before,
                   FrameRules &Rules) const override;
  /// Signing the return address also serves as the function's `bti`.
  bool isBranchTarget(const MachineInstr &Each) const override {
    return Each.getOpcode() == SignReturn;
  }
  Exclusive exclusiveAccess(const MachineInstr &Each) const override;

private:
  void push(MCRegister Low, MCRegister High, const CounterSpot &Spot) const;
  void pop(MCRegister Low, MCRegister High, const CounterSpot &Spot) const;

  const unsigned LoadPage = opcodeNamed("ADRP"), Load = opcodeNamed("LDRXui"),
                 Add = opcodeNamed("ADDXri"), Store = opcodeNamed("STRXui"),
                 PushPair = opcodeNamed("STPXpre"),
                 PopPair = opcodeNamed("LDPXpost"),
                 DirectCall = opcodeNamed("BL"),
                 SignReturn = opcodeNamed("PAUTH_PROLOGUE");
  const MCRegister Sp = registerNamed("SP"), Lr = registerNamed("LR"),
                   Zero = registerNamed("XZR"), X9 = registerNamed("X9"),
                   X10 = registerNamed("X10");
  SmallVector<MCRegister> Candidates;
};

} // namespace

/// \p Address with the relocation's flags that MIR calls \p Names.
static MachineOperand withFlags(MachineOperand Address,
                                std::initializer_list<StringRef> Names,
                                const TargetInstrInfo &Target) {
  for (auto Known : {Target.getSerializableDirectMachineOperandTargetFlags(),
                     Target.getSerializableBitmaskMachineOperandTargetFlags()})
    for (auto [Flag, Name] : Known)
      if (is_contained(Names, StringRef(Name)))
        Address.addTargetFlag(Flag);
  return Address;
}

void AArch64Code::chooseScratch(const LiveRegUnits &Live,
                                CounterSpot &Spot) const {
  takeDead(Candidates, Live, Spot);
  Spot.Cost = Spot.Scratch[1] ? 1 : 2;
}

void AArch64Code::push(MCRegister Low, MCRegister High,
                       const CounterSpot &Spot) const {
  build(Spot, PushPair)
      .addDef(Sp)
      .addReg(Low, RegState::Undef)
      .addReg(High, RegState::Undef)
      .addReg(Sp)
      .addImm(-PairBytes / WordBytes);
}

void AArch64Code::pop(MCRegister Low, MCRegister High,
                      const CounterSpot &Spot) const {
  build(Spot, PopPair)
      .addDef(Sp)
      .addDef(Low)
      .addDef(High)
      .addReg(Sp)
      .addImm(PairBytes / WordBytes);
}

void AArch64Code::increment(const CounterSpot &Spot,
                            const MachineOperand &Counter,
                            FrameRules &Rules) const {
  const TargetSubtargetInfo &Subtarget =
      Spot.Block->getParent()->getSubtarget();
  const TargetInstrInfo &Target = *Subtarget.getInstrInfo();
  bool Spills = !Spot.Scratch[1];
  auto [Page, Value] = Spills ? std::array{X9, X10} : Spot.Scratch;
  if (Spills) {
    push(Page, Value, Spot);
    Rules.lowerStack(*Spot.Block, Spot.Before, PairBytes);
  }
  MachineOperand InPage =
      withFlags(Counter, {"aarch64-pageoff", "aarch64-nc"}, Target);
  build(Spot, LoadPage)
      .addDef(Page)
      .add(withFlags(Counter, {"aarch64-page"}, Target));
  build(Spot, Load).addDef(Value).addReg(Page).add(InPage);
  build(Spot, Add).addDef(Value).addReg(Value).addImm(1).addImm(0);
  build(Spot, Store).addReg(Value).addReg(Page).add(InPage);
  if (Spills) {
    pop(Page, Value, Spot);
    Rules.restore(*Spot.Block, Spot.Before);
  }
  // A Cortex-A53 may miscompute a multiply-add right after a memory access.
  if (Subtarget.checkFeatures("+fix-cortex-a53-835769"))
    Target.insertNoop(*Spot.Block, Spot.Before);
}

void AArch64Code::countTarget(MachineInstr &Call,
                              MachineBasicBlock::iterator Before,
                              FrameRules &Rules) const {
  StringRef Name = nameOf(Call);
  bool IsTailCall = Name.starts_with("TCRETURNri");
  if (!IsTailCall && Name != "BLR")
    return;
  // At a tail call the return address is in x30, which is about to be pushed.
  constexpr char ReturnAddressOnStack[] = {
      dwarf::DW_CFA_expression, 30, 2, char(dwarf::DW_OP_breg31), WordBytes};
  CounterSpot Spot{Call.getParent(), Before};
  MCRegister Callee = Call.getOperand(0).getReg();
  push(Callee, Lr, Spot);
  Rules.lowerStack(
      *Spot.Block, Before, PairBytes,
      {ReturnAddressOnStack, IsTailCall ? sizeof ReturnAddressOnStack : 0});
  build(Spot, DirectCall).addExternalSymbol(HOTWEAVE_COUNT_CALL_SYMBOL);
  pop(Callee == Lr ? Zero : Callee, Lr, Spot);
  Rules.restore(*Spot.Block, Before);
}

CounterCode::Exclusive
AArch64Code::exclusiveAccess(const MachineInstr &Each) const {
  static const Regex Loads("(^|[^a-z_])lda?x[rp]", Regex::IgnoreCase),
      Stores("(^|[^a-z_])stl?x[rp]", Regex::IgnoreCase);
  StringRef Text =
      Each.isInlineAsm()
          ? Each.getOperand(InlineAsm::MIOp_AsmString).getSymbolName()
          : nameOf(Each);
  // Exclusive accesses have side effects, so few instructions need the search.
  if (!Each.isInlineAsm() && !Each.hasUnmodeledSideEffects())
    return Exclusive::None;
  if (Loads.match(Text))
    return Exclusive::Load;
  return Stores.match(Text) ? Exclusive::Store : Exclusive::None;
}

std::unique_ptr<CounterCode> makeAArch64Code(const TargetMachine &Target) {
  return std::make_unique<AArch64Code>(Target);
}

} // namespace hotweave
