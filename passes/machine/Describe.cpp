// A block's fingerprint leaves out whatever changes with the layout or with
// edits elsewhere: branches, registers, stack offsets, debug info and numbered
// labels.

#include "passes/machine/Describe.h"
#include "layout/matching/Fingerprint.h"
#include "profile/SameFunction.h"
#include "profile/support/StableHash.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/GlobalValue.h"
#include <map>

using namespace llvm;

namespace hotweave {

static constexpr uint64_t TypicalInstructionBytes = 4;

/// The name without the optimiser's numbered suffixes or Rust's hashes; empty
/// if the operand names nothing.
static std::string referencedName(const MachineOperand &Operand) {
  if (Operand.isSymbol())
    return Operand.getSymbolName();
  if (!Operand.isGlobal() || Operand.getGlobal()->hasPrivateLinkage())
    return "";
  return nameWithoutDrift(Operand.getGlobal()->getName().split('.').first);
}

namespace {

class Fingerprinter {
public:
  explicit Fingerprinter(const MachineFunction &MF)
      : Target(*MF.getSubtarget().getInstrInfo()),
        StackPointer(MF.getSubtarget()
                         .getTargetLowering()
                         ->getStackPointerRegisterToSaveRestore()),
        FramePointer(
            MF.getSubtarget().getRegisterInfo()->getFrameRegister(MF)) {}

  uint64_t operator()(const MachineBasicBlock &Block) const {
    uint64_t Opcodes = 0, References = 0;
    StableHash Code;
    for (const MachineInstr &Each : Block.instrs()) {
      bool IsDirectBranch =
          Each.isBranch() && !Each.isIndirectBranch() && !Each.isCall();
      if (Each.isMetaInstruction() || Each.isPseudoProbe() || IsDirectBranch)
        continue;
      uint64_t Opcode = xxh3_64bits(Target.getName(Each.getOpcode()));
      Opcodes += Opcode;
      Code.add(Opcode);
      bool UsesStack = any_of(Each.explicit_operands(), [&](auto &Operand) {
        return Operand.isReg() && (Operand.getReg() == StackPointer ||
                                   Operand.getReg() == FramePointer);
      });
      for (const MachineOperand &Operand : Each.explicit_operands()) {
        if (Operand.isImm() && !UsesStack)
          Code.add(Operand.getImm());
        if (std::string Name = referencedName(Operand); !Name.empty()) {
          Code.add(Name);
          References += xxh3_64bits(Name);
        }
      }
    }
    return std::max<uint64_t>(Opcodes & fingerprint::Opcodes, 1) |
           (Code.value() & fingerprint::Code) |
           (References & fingerprint::References);
  }

private:
  const TargetInstrInfo &Target;
  Register StackPointer, FramePointer;
};

} // namespace

static std::vector<Successor> successorsOf(const MachineBasicBlock &Block) {
  std::map<uint64_t, uint64_t> Probabilities;
  for (auto Next = Block.succ_begin(); Next != Block.succ_end(); ++Next)
    Probabilities[(*Next)->getBBID()->BaseID] +=
        Block.getSuccProbability(Next).getNumerator();
  std::vector<Successor> Edges;
  Edges.reserve(Probabilities.size());
  for (auto [Id, Probability] : Probabilities)
    Edges.push_back({Id, Probability});
  return Edges;
}

FunctionProfile describeFunction(const MachineFunction &MF) {
  FunctionProfile Function;
  Fingerprinter FingerprintOf(MF);
  for (const MachineBasicBlock &Source : MF) {
    BlockProfile &Block = Function.Blocks.emplace_back();
    Block.Id = Source.getBBID()->BaseID;
    Block.Instructions =
        count_if(Source.instrs(), [](const MachineInstr &Each) {
          return !Each.isMetaInstruction() && !Each.isInlineAsm();
        });
    Block.Size = Block.Instructions * TypicalInstructionBytes;
    Block.Fingerprint = FingerprintOf(Source);
    if (Source.isEHPad())
      Block.Flags |= BlockProfile::LandingPad;
    if (any_of(Source.terminators(),
               [](const MachineInstr &Each) { return Each.isReturn(); }))
      Block.Flags |= BlockProfile::Returns;
    Block.Successors = successorsOf(Source);
  }
  return Function;
}

} // namespace hotweave
