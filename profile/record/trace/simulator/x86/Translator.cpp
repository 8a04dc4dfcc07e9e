#include "profile/record/trace/simulator/x86/Translator.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCFixup.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/TargetRegistry.h"

using namespace llvm;

namespace hotweave::x86 {

Translator::Translator(std::unique_ptr<TargetTools> NewTools, Machine &Host)
    : Tools(std::move(NewTools)),
      Encoder(Tools->Description->createMCCodeEmitter(*Tools->Instructions,
                                                      *Tools->Context)),
      Uses(Tools->Registers->getNumRegs()), Flows(*Tools), Host(Host) {
  classifyRegisters();
}

void Translator::classifyRegisters() {
  const MCRegisterInfo &Info = *Tools->Registers;
  for (unsigned Number = 1; Number < Uses.size(); ++Number) {
    StringRef Name = Info.getName(Number);
    if (startsWithAny(Name, {"XMM", "YMM", "ZMM", "MM", "K", "ST", "FP", "MX"}))
      Uses[Number] = {RegisterUse::Vector};
    else if (Name == "EFLAGS")
      Uses[Number] = {RegisterUse::Status};
    else if (Name == "RIP")
      Uses[Number] = {RegisterUse::Addressing, NextAddress};
    else if (Name == "FS" || Name == "GS")
      Uses[Number] = {RegisterUse::Addressing, Name == "FS" ? FsBase : GsBase};
    else if (is_contained({"CS", "DS", "ES", "SS", "RIZ", "EIZ"}, Name))
      Uses[Number] = {RegisterUse::Addressing};
  }
  Uses[0] = {RegisterUse::Addressing};
  for (const MCRegisterClass &Class : Info.regclasses()) {
    if (StringRef(Info.getRegClassName(&Class)) != "GR64")
      continue;
    for (MCPhysReg Whole : Class) {
      // The class also holds RIP and APX's registers.
      unsigned Place = Info.getEncodingValue(Whole);
      if (Place >= GeneralRegisters ||
          Uses[Whole].Kind != RegisterUse::Forbidden)
        continue;
      for (MCPhysReg Part : Info.subregs_inclusive(Whole))
        Uses[Part] = {RegisterUse::General, Slot(Place), Part != Whole};
    }
  }
}

/// The order of the operands that make an address in LLVM.
enum { BaseAt, ScaleAt, IndexAt, DisplacementAt, SegmentAt, AddressOperands };

bool Translator::takeAddress(const MCInst &Decoded, unsigned First,
                             Instruction &Result) {
  for (auto [At, Place] : {std::pair(BaseAt, &Result.Base),
                           {IndexAt, &Result.Index},
                           {SegmentAt, &Result.Segment}}) {
    RegisterUse Use = Uses[Decoded.getOperand(First + At).getReg()];
    if (Use.Kind != RegisterUse::General && Use.Kind != RegisterUse::Addressing)
      return false;
    *Place = Use.Place;
    Result.IsNarrow |= Use.IsNarrow;
  }
  Result.Scale = Decoded.getOperand(First + ScaleAt).getImm();
  Result.Displacement = Decoded.getOperand(First + DisplacementAt).getImm();
  Result.IsIndirect = true;
  return true;
}

/// Takes the last operand, which starts at \p First: memory, a register or a
/// constant.
bool Translator::takeSource(const MCInst &Decoded, unsigned First,
                            Instruction &Result) {
  if (Decoded.getNumOperands() - First == AddressOperands)
    return takeAddress(Decoded, First, Result);
  const MCOperand &Source = Decoded.getOperand(First);
  if (Source.isReg()) {
    Result.Base = Uses[Source.getReg()].Place;
    return Uses[Source.getReg()].Kind == RegisterUse::General;
  }
  bool IsRelative =
      Result.Does != Action::Push && Result.Does != Action::LoadAddress;
  Result.Base = IsRelative ? NextAddress : Zero;
  Result.Displacement = Source.getImm();
  return true;
}

bool Translator::takeRegister(const MCOperand &Operand, Instruction &Result) {
  RegisterUse Use = Uses[Operand.getReg()];
  Result.Detail = Use.Place;
  return Use.Kind == RegisterUse::General;
}

bool Translator::takeComputedValue(const MCInst &Decoded, Instruction &Result) {
  const MCOperand &Destination = Decoded.getOperand(0);
  if (!takeRegister(Destination, Result) || !takeSource(Decoded, 1, Result))
    return false;
  Result.IsNarrow |= Uses[Destination.getReg()].IsNarrow;
  Result.IsIndirect = false;
  Result.Segment = Zero;
  return true;
}

/// Whether it touches only simulated registers and its one memory operand.
bool Translator::isContained(const MCInst &Decoded, Instruction &Result) {
  const MCInstrDesc &Traits = Tools->Instructions->get(Decoded.getOpcode());
  StringRef Name = Tools->Instructions->getName(Decoded.getOpcode());
  auto IsSimulated = [&](MCRegister Register) {
    RegisterUse Use = Uses[Register];
    Result.UsesVectors |= Use.Kind == RegisterUse::Vector;
    return !Register || (Use.Kind != RegisterUse::Forbidden &&
                         Use.Kind != RegisterUse::Addressing);
  };
  auto IsImplicitlySimulated = [&](MCPhysReg Register) {
    return IsSimulated(Register) && Uses[Register].Place != Rsp;
  };
  if (!all_of(Decoded,
              [&](const MCOperand &Operand) {
                return !Operand.isReg() || IsSimulated(Operand.getReg());
              }) ||
      !all_of(Traits.implicit_uses(), IsImplicitlySimulated) ||
      !all_of(Traits.implicit_defs(), IsImplicitlySimulated) ||
      Traits.isBranch() || Traits.isCall() || Traits.isReturn())
    return false;
  // These reach past their operand, or have another that LLVM does not list.
  if (Name.contains("MASKMOVDQU") ||
      startsWithAny(Name, {"MMX_MASKMOV", "FSAVE", "FRSTOR", "FXSAVE",
                           "FXRSTOR", "MOVDIR", "ENQCMD"}))
    return false;
  if (Name.starts_with("BT") && Name.ends_with("mr"))
    return false;
  if (Name.starts_with("VZERO") || Name == "MMX_EMMS")
    return true;
  if ((Traits.mayLoad() || Traits.mayStore()) && !Result.IsIndirect)
    return startsWithAny(Name, {"RDTSC", "XGETBV"});
  return !Traits.hasUnmodeledSideEffects() || Result.UsesVectors ||
         startsWithAny(Name, {"DIV", "IDIV", "XCHG", "XADD", "CMPXCHG", "RDTSC",
                              "CPUID", "XGETBV", "BSWAP"});
}

/// Encodes it again, with its memory operand moved to the Machine's buffer.
bool Translator::encode(MCInst Decoded, Instruction &Result) {
  const MCInstrDesc &Traits = Tools->Instructions->get(Decoded.getOpcode());
  auto IsMemory = [](const MCOperandInfo &Operand) {
    return Operand.OperandType == MCOI::OPERAND_MEMORY;
  };
  if (size_t Parts = count_if(Traits.operands(), IsMemory)) {
    unsigned First =
        find_if(Traits.operands(), IsMemory) - Traits.operands().begin();
    if (Parts != AddressOperands || !takeAddress(Decoded, First, Result))
      return false;
    for (unsigned At : {BaseAt, IndexAt, SegmentAt})
      Decoded.getOperand(First + At).setReg({});
    Decoded.getOperand(First + ScaleAt).setImm(1);
    Decoded.getOperand(First + DisplacementAt)
        .setImm(reinterpret_cast<intptr_t>(Host.operand()));
  }
  if (!isContained(Decoded, Result))
    return false;

  SmallVector<char> Bytes;
  SmallVector<MCFixup> Fixups;
  Decoded.setFlags(0);
  Encoder->encodeInstruction(Decoded, Bytes, Fixups, *Tools->Subtarget);
  Result.Code = Host.install(Bytes);
  Result.Flow = Flows.read(Decoded, Result.IsIndirect);
  return true;
}

static Action actionFor(StringRef Name) {
  static constexpr std::pair<StringLiteral, Action> ByPrefix[] = {
      {"JCC_1", Action::JumpIf},
      {"JCC_4", Action::JumpIf},
      {"JRCXZ", Action::JumpIfCountIsZero},
      {"JMP_1", Action::Jump},
      {"JMP_4", Action::Jump},
      {"JMP64", Action::Jump},
      {"CALL64", Action::Call},
      {"RET64", Action::Return},
      {"PUSH64", Action::Push},
      {"POP64rmm", Action::Refuse},
      {"POP64r", Action::Pop},
      {"LEAVE64", Action::Leave},
      {"LEA64r", Action::LoadAddress},
      {"LEA64_32r", Action::LoadAddress},
      {"LEA", Action::Refuse},
      {"MOV64rr", Action::LoadAddress},
      {"MOV32rr", Action::LoadAddress},
      {"MOV32ri", Action::LoadAddress},
      {"MOV64rm", Action::Load},
      {"MOV32rm", Action::Load},
      {"MOVZX32rm", Action::Load},
      {"MOV64mr", Action::Store},
      {"MOV32mr", Action::Store},
      {"SYSCALL", Action::SystemCall},
      {"XSAVE", Action::Skip},
      {"XRSTOR", Action::RestoreVectors},
      {"PAUSE", Action::Pause}};
  for (auto [Prefix, Does] : ByPrefix)
    if (Name.starts_with(Prefix))
      return Does;
  if (is_contained({"MOVSB", "MOVSW", "MOVSL", "MOVSQ"}, Name))
    return Action::MoveString;
  if (Name.starts_with("STOS"))
    return Action::StoreString;
  if (startsWithAny(Name, {"NOOP", "ENDBR", "PREFETCH", "RDSSP", "LFENCE",
                           "MFENCE", "SFENCE", "CLD", "WAIT"}))
    return Action::Skip;
  // These raise a signal, or enter the kernel and may return elsewhere.
  if (Name.ends_with("_PREFIX") ||
      startsWithAny(Name, {"INT", "SYS", "TRAP", "UD", "HLT"}))
    return Action::Trap;
  return Action::Native;
}

static constexpr uint8_t LockPrefix = 0xf0, RepeatPrefix = 0xf3;

static uint8_t elementSize(char Suffix) {
  switch (Suffix) {
  case 'B':
    return 1;
  case 'W':
    return 2;
  case 'L':
    return 4;
  default:
    return 8;
  }
}

/// Returns false if the simulator cannot perform the instruction.
bool Translator::takeOperands(const MCInst &Decoded, Instruction &Result) {
  switch (Result.Does) {
  case Action::Native:
    return encode(Decoded, Result);
  case Action::JumpIf:
    Result.Detail = Decoded.getOperand(1).getImm();
    [[fallthrough]];
  case Action::JumpIfCountIsZero:
  case Action::Jump:
  case Action::Call:
  case Action::Push:
    return takeSource(Decoded, 0, Result);
  case Action::Pop:
    return takeRegister(Decoded.getOperand(0), Result);
  case Action::LoadAddress:
    return takeComputedValue(Decoded, Result);
  case Action::Load:
    return takeRegister(Decoded.getOperand(0), Result) &&
           takeAddress(Decoded, 1, Result);
  case Action::Store:
    return takeAddress(Decoded, 0, Result) &&
           takeRegister(Decoded.getOperand(AddressOperands), Result);
  default:
    return true;
  }
}

static uint64_t registersNeeded(const Instruction &Next) {
  uint64_t Operand = bitOf(Next.Segment) | bitOf(Next.Base) | bitOf(Next.Index);
  uint64_t Address = Next.IsIndirect ? Operand : 0;
  uint64_t Count = Next.Repeats ? bitOf(Rcx) : 0;
  switch (Next.Does) {
  case Action::JumpIf:
    return flagsTestedBy(Next.Detail);
  case Action::JumpIfCountIsZero:
    return bitOf(Rcx);
  case Action::Jump:
    return Operand;
  case Action::Call:
    return Operand | bitOf(Rsp);
  case Action::Push:
  case Action::Pop:
  case Action::Return:
    return Address | bitOf(Rsp);
  case Action::Leave:
    return bitOf(Rbp);
  case Action::MoveString:
    return bitOf(Rsi) | bitOf(Rdi) | Count;
  case Action::StoreString:
    return bitOf(Rax) | bitOf(Rdi) | Count;
  case Action::SystemCall:
    return bitOf(Rax) | bitOf(Rsp);
  default:
    return Address;
  }
}

Instruction Translator::translate(ArrayRef<uint8_t> Bytes) {
  // LLVM would decode LOCK as an instruction of its own. It changes nothing in
  // a private copy of memory.
  size_t Skipped = Bytes.front() == LockPrefix;
  MCInst Decoded;
  uint64_t Size = 0;
  if (Tools->Decoder->getInstruction(Decoded, Size, Bytes.drop_front(Skipped),
                                     0, nulls()) != MCDisassembler::Success)
    return {};
  StringRef Name = Tools->Instructions->getName(Decoded.getOpcode());
  Instruction Result;
  Result.Size = Skipped + Size;
  Result.Does = actionFor(Name);

  if (!takeOperands(Decoded, Result)) {
    const MCInstrDesc &Traits = Tools->Instructions->get(Decoded.getOpcode());
    bool Jumps = Traits.isBranch() || Traits.isCall() || Traits.isReturn();
    Result.Does = Jumps ? Action::Trap : Action::Refuse;
    return Result;
  }
  if (Result.Does == Action::MoveString || Result.Does == Action::StoreString) {
    Result.Width = elementSize(Name.back());
    Result.Repeats = is_contained(Bytes.take_front(Size), RepeatPrefix);
  } else if (Result.IsIndirect) {
    Result.Width = Flows.operandWidth(Decoded);
    if (Result.Does != Action::Native)
      Result.Width = std::min<uint8_t>(Result.Width, sizeof(uint64_t));
  }
  Result.Needs = registersNeeded(Result);
  return Result;
}

} // namespace hotweave::x86
