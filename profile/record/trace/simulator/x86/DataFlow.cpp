#include "profile/record/trace/simulator/x86/DataFlow.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"

using namespace llvm;

namespace hotweave::x86 {

static constexpr unsigned IntelSyntax = 1;
static constexpr RegisterSet MaskRegisters = RegisterSet(0xff) << FirstMaskBit;
static constexpr RegisterSet XmmParts = RegisterSet(0xffffffff) << FirstXmmBit;
static constexpr unsigned XmmToUpper = FirstUpperBit - FirstXmmBit;

DataFlowReader::DataFlowReader(const TargetTools &Tools)
    : Tools(Tools),
      IntelPrinter(Tools.Description->createMCInstPrinter(
          Tools.Subtarget->getTargetTriple(), IntelSyntax, *Tools.Assembly,
          *Tools.Instructions, *Tools.Registers)),
      Parts(Tools.Registers->getNumRegs()),
      Widths(Tools.Instructions->getNumOpcodes()) {
  classifyRegisters();
}

void DataFlowReader::classifyRegisters() {
  const MCRegisterInfo &Info = *Tools.Registers;
  for (const MCRegisterClass &Class : Info.regclasses()) {
    StringRef Name = Info.getRegClassName(&Class);
    for (MCPhysReg Register : Class) {
      unsigned Number = Info.getEncodingValue(Register);
      RegisterSet Xmm = RegisterSet(1) << (FirstXmmBit + Number % 32);
      if (Name == "VR128X") {
        Parts[Register] = {Xmm, true};
      } else if (Name == "VR256X" || Name == "VR512") {
        Parts[Register] = {Xmm | Xmm << XmmToUpper, true};
      } else if (Name == "VK64") {
        Parts[Register] = {bitOf(FirstMaskBit + Number), true};
      } else if (Name == "VK16PAIR") {
        Parts[Register] = {MaskRegisters, false};
      } else if (Name == "GR64" && Number < GeneralRegisters) {
        // A write of 32 bits clears the upper half. A narrower one merges.
        for (MCPhysReg Part : Info.subregs_inclusive(Register)) {
          StringRef PartName = Info.getName(Part);
          Parts[Part] = {bitOf(Number), Part == Register ||
                                            PartName.starts_with("E") ||
                                            PartName.ends_with("D")};
        }
      }
    }
  }
  for (unsigned Register = 1; Register < Parts.size(); ++Register) {
    StringRef Name = Info.getName(Register);
    if (startsWithAny(Name, {"MM", "ST", "FP"}))
      Parts[Register] = {X87Bit, false};
    else if (Name == "EFLAGS")
      Parts[Register] = {AllFlags, false};
  }
}

/// LLVM says only that an instruction defines the flags, though many leave some
/// as they were.
static uint64_t flagsReplacedBy(StringRef Name) {
  if (startsWithAny(Name, {"INC", "DEC"}))
    return bitOf(Flags);
  if (Name.starts_with("CMPXCHG"))
    return 0;
  Name.consume_front("V");
  bool SetsAll =
      startsWithAny(Name, {"ADD", "SUB", "AND", "OR", "XOR", "NEG", "CMP",
                           "TEST", "COMIS", "UCOMIS", "PTEST", "KORTEST",
                           "KTEST", "POPCNT", "PCMPISTR", "PCMPESTR"});
  return SetsAll ? AllFlags : 0;
}

/// Whether it is an idiom like `xor %eax, %eax`, whose result is a constant.
static bool ignoresItsInputs(StringRef Name, const MCInst &Decoded) {
  if (Decoded.getNumOperands() != 3 || !Decoded.getOperand(1).isReg() ||
      !Decoded.getOperand(2).isReg() ||
      Decoded.getOperand(1).getReg() != Decoded.getOperand(2).getReg())
    return false;
  Name.consume_front("V");
  return startsWithAny(Name, {"XOR", "PXOR", "KXOR", "KXNOR", "SUB32", "SUB64",
                              "PSUB", "PCMPEQ"});
}

DataFlow DataFlowReader::read(const MCInst &Decoded,
                              bool HasMemoryOperand) const {
  const MCInstrDesc &Traits = Tools.Instructions->get(Decoded.getOpcode());
  StringRef Name = Tools.Instructions->getName(Decoded.getOpcode());
  DataFlow Flow;
  auto Define = [&](MCRegister Register) {
    const RegisterPart &Part = Parts[Register];
    Flow.Writes |= Part.Bits;
    if (Part.IsWhole)
      Flow.Replaces |= Part.Bits;
  };
  for (auto [Place, Operand] : enumerate(Decoded)) {
    if (Operand.isReg() && Place < Traits.getNumDefs())
      Define(Operand.getReg());
    else if (Operand.isReg())
      Flow.Reads |= Parts[Operand.getReg()].Bits;
  }
  for_each(Traits.implicit_defs(), Define);
  for (MCPhysReg Register : Traits.implicit_uses())
    Flow.Reads |= Parts[Register].Bits;

  if (Flow.Writes & CarryBit)
    Flow.Replaces |= flagsReplacedBy(Name);
  if (Name == "VZEROUPPER")
    Flow.Writes = Flow.Replaces &= ~XmmParts;
  // An AVX instruction that writes an XMM register clears the rest of it.
  if (Name.starts_with("V"))
    Flow.Replaces |= (Flow.Replaces & XmmParts) << XmmToUpper;
  if (ignoresItsInputs(Name, Decoded))
    Flow.Reads = 0;
  // The simulator computes with the default rounding, but the thread's own
  // control register is as unknown as the x87's.
  if (Flow.Writes & X87Bit || Name.ends_with("STMXCSR"))
    Flow.Reads |= X87Bit;

  if (HasMemoryOperand) {
    bool IsMasked = Flow.Reads & MaskRegisters || Name.contains("MASKMOV");
    Flow.Stores = Traits.mayStore() || !Traits.mayLoad();
    // A masked store keeps some bytes, which is to say that it reads them.
    Flow.Loads = Traits.mayLoad() || !Traits.mayStore() || IsMasked;
  }
  return Flow;
}

/// LLVM keeps the width only for printing Intel's syntax, as in `qword ptr`.
uint8_t DataFlowReader::operandWidth(const MCInst &Decoded) {
  uint8_t &Width = Widths[Decoded.getOpcode()];
  if (Width != 0)
    return Width;
  std::string Text;
  raw_string_ostream Out(Text);
  IntelPrinter->printInst(&Decoded, 0, "", *Tools.Subtarget, Out);
  StringRef Before = StringRef(Text).split(" ptr").first;
  return Width = StringSwitch<uint8_t>(
                     Before.substr(Before.find_last_of(" \t") + 1))
                     .Case("byte", 1)
                     .Case("word", 2)
                     .Case("dword", 4)
                     .Case("qword", 8)
                     .Case("tbyte", 10)
                     .Case("xmmword", 16)
                     .Case("ymmword", 32)
                     .Default(Machine::WidestOperand);
}

} // namespace hotweave::x86
