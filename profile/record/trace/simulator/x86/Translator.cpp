#include "profile/record/trace/simulator/x86/Translator.h"
#include "profile/record/trace/simulator/x86/Arithmetic.h"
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
      Uses(Tools->Registers->getNumRegs()),
      Recipes(Tools->Instructions->getNumOpcodes()), Flows(*Tools), Host(Host) {
  classifyRegisters();
}

void Translator::clear() {
  Copies.clear();
  Host.clear();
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
        Uses[Part] = {RegisterUse::General, Slot(Place), Part != Whole,
                      StringRef(Info.getName(Part)).ends_with("H")};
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

/// Takes the operand that starts at \p First: memory, a register or a constant.
bool Translator::takeSource(const MCInst &Decoded, unsigned First,
                            Instruction &Result) {
  if (Decoded.getNumOperands() - First >= AddressOperands)
    return takeAddress(Decoded, First, Result);
  const MCOperand &Source = Decoded.getOperand(First);
  if (Source.isReg())
    return takeRegister(Source, Result.Base);
  bool IsRelative = is_contained(
      {Action::Jump, Action::JumpIf, Action::JumpIfCountIsZero, Action::Call},
      Result.Does);
  Result.Base = IsRelative ? NextAddress : Zero;
  Result.Displacement = Source.getImm();
  return true;
}

bool Translator::takeRegister(const MCOperand &Operand, Slot &Place) const {
  RegisterUse Use = Uses[Operand.getReg()];
  Place = Use.Place;
  return Use.Kind == RegisterUse::General && !Use.IsHighByte;
}

bool Translator::takeComputedValue(const MCInst &Decoded, Instruction &Result) {
  const MCOperand &Destination = Decoded.getOperand(0);
  if (!takeRegister(Destination, Result.Register) ||
      !takeSource(Decoded, 1, Result))
    return false;
  Result.IsNarrow |= Uses[Destination.getReg()].IsNarrow;
  Result.IsIndirect = false;
  Result.Segment = Zero;
  return true;
}

bool Translator::takeArithmetic(const MCInst &Decoded, const Recipe &How,
                                Instruction &Result) {
  // LLVM lists a register that is read and written twice.
  unsigned Next = How.OnlyCompares || How.UsesAccumulator ? 0 : 1;
  Result.Left = Rax;
  if (!How.UsesAccumulator &&
      !takeRegister(Decoded.getOperand(Next++), Result.Left))
    return false;
  Result.Register = How.OnlyCompares ? Discarded : Result.Left;
  if (How.Detail >= Increment)
    Result.Displacement = 1;
  else if (!takeSource(Decoded, Next, Result))
    return false;
  // An idiom like `xor %eax, %eax` gives zero even if the register is unknown.
  if ((How.Detail == Xor || How.Detail == Subtract) && !Result.IsIndirect &&
      Result.Base == Result.Left && How.Width >= sizeof(uint32_t))
    Result.Base = Result.Left = Zero;
  return true;
}

/// Takes an address, and the register or constant after it. INC and DEC have
/// neither, which stands for 1.
bool Translator::takeMemoryAndValue(const MCInst &Decoded,
                                    Instruction &Result) {
  MCOperand Value = Decoded.getNumOperands() > AddressOperands
                        ? Decoded.getOperand(AddressOperands)
                        : MCOperand::createImm(1);
  if (Value.isImm())
    Result.Immediate = Value.getImm();
  return takeAddress(Decoded, 0, Result) &&
         (Value.isImm() || takeRegister(Value, Result.Register));
}

/// A shift by zero keeps the flags, and is left to the Machine.
bool Translator::takeShift(const MCInst &Decoded, Instruction &Result) {
  int64_t Count =
      Decoded.getNumOperands() > 2 ? Decoded.getOperand(2).getImm() : 1;
  Result.Immediate = Count & (8 * Result.Width - 1);
  return Result.Immediate != 0 &&
         takeRegister(Decoded.getOperand(0), Result.Register);
}

/// Whether it touches only simulated registers and its one memory operand.
bool Translator::isContained(const MCInst &Decoded, bool HasMemoryOperand,
                             bool &UsesVectors) const {
  const MCInstrDesc &Traits = Tools->Instructions->get(Decoded.getOpcode());
  StringRef Name = Tools->Instructions->getName(Decoded.getOpcode());
  auto IsSimulated = [&](MCRegister Register) {
    RegisterUse Use = Uses[Register];
    UsesVectors |= Use.Kind == RegisterUse::Vector;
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
  if ((Traits.mayLoad() || Traits.mayStore()) && !HasMemoryOperand)
    return startsWithAny(Name, {"RDTSC", "XGETBV"});
  return !Traits.hasUnmodeledSideEffects() || UsesVectors ||
         startsWithAny(Name, {"DIV", "IDIV", "XCHG", "XADD", "CMPXCHG", "RDTSC",
                              "CPUID", "XGETBV", "BSWAP"});
}

/// The XMM registers of an SSE instruction that touches no other vector state.
static std::optional<uint16_t> plainSseRegisters(StringRef Name,
                                                 const DataFlow &Flow) {
  constexpr RegisterSet SseRegisters = RegisterSet(0xffff) << FirstXmmBit;
  RegisterSet Used = (Flow.Reads | Flow.Writes) & AllVectors;
  if (Used == 0 || Used & ~SseRegisters || Name.starts_with("V"))
    return std::nullopt;
  return Used >> FirstXmmBit;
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
  bool UsesVectors = false;
  if (!isContained(Decoded, Result.IsIndirect, UsesVectors))
    return false;

  SmallVector<char> Bytes;
  SmallVector<MCFixup> Fixups;
  Decoded.setFlags(0);
  Encoder->encodeInstruction(Decoded, Bytes, Fixups, *Tools->Subtarget);
  Result.Immediate = Copies.size();
  NativeCopy &Copy = Copies.emplace_back();
  Copy.Flow = Flows.read(Decoded, Result.IsIndirect);
  std::optional<uint16_t> Sse = plainSseRegisters(
      Tools->Instructions->getName(Decoded.getOpcode()), Copy.Flow);
  Copy.Code = Host.install(Bytes, Sse.value_or(0));
  if (UsesVectors)
    Copy.Vectors = Sse ? VectorUse::PlainSse : VectorUse::Any;
  return true;
}

/// Returns false if the simulator cannot interpret the instruction.
bool Translator::takeOperands(const MCInst &Decoded, const Recipe &How,
                              Instruction &Result) {
  auto TakeDestination = [&] {
    return takeRegister(Decoded.getOperand(0), Result.Register);
  };
  auto TakeCondition = [&] {
    Result.Detail = Decoded.getOperand(Decoded.getNumOperands() - 1).getImm();
  };
  switch (Result.Does) {
  case Action::Native:
    return false;
  case Action::JumpIf:
    TakeCondition();
    [[fallthrough]];
  case Action::JumpIfCountIsZero:
  case Action::Jump:
  case Action::Call:
  case Action::Push:
    return takeSource(Decoded, 0, Result);
  case Action::Pop:
    return TakeDestination();
  case Action::LoadAddress:
    return takeComputedValue(Decoded, Result);
  case Action::Load:
  case Action::Extend:
    return TakeDestination() && takeSource(Decoded, 1, Result);
  case Action::LoadWideConstant:
    Result.Immediate = Hi_32(Decoded.getOperand(1).getImm());
    Result.Displacement = Lo_32(Decoded.getOperand(1).getImm());
    return TakeDestination();
  case Action::Store:
  case Action::CompareMemory:
  case Action::ComputeInMemory:
    return takeMemoryAndValue(Decoded, Result);
  case Action::Compute:
    return takeArithmetic(Decoded, How, Result);
  case Action::Shift:
    return takeShift(Decoded, Result);
  case Action::MoveIf:
    TakeCondition();
    return TakeDestination() && takeSource(Decoded, 2, Result);
  case Action::SetIf:
    TakeCondition();
    return TakeDestination();
  default:
    return true;
  }
}

static uint64_t registersNeeded(const Instruction &Next) {
  uint64_t Operand = bitOf(Next.Segment) | bitOf(Next.Base) | bitOf(Next.Index);
  uint64_t Address = Next.IsIndirect ? Operand : 0;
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
    return bitOf(Rsi) | bitOf(Rdi) | (Next.Detail ? bitOf(Rcx) : 0);
  case Action::StoreString:
    return bitOf(Rax) | bitOf(Rdi) | (Next.Detail ? bitOf(Rcx) : 0);
  case Action::SystemCall:
    return bitOf(Rax) | bitOf(Rsp);
  default:
    return Address;
  }
}

Instruction Translator::translate(ArrayRef<uint8_t> Bytes) {
  constexpr uint8_t LockPrefix = 0xf0, RepeatPrefix = 0xf3;
  // LLVM would decode LOCK as an instruction of its own. It changes nothing in
  // a private copy of memory.
  size_t Skipped = Bytes.front() == LockPrefix;
  MCInst Decoded;
  uint64_t Size = 0;
  if (Tools->Decoder->getInstruction(Decoded, Size, Bytes.drop_front(Skipped),
                                     0, nulls()) != MCDisassembler::Success)
    return {};
  std::optional<Recipe> &How = Recipes[Decoded.getOpcode()];
  if (!How)
    How = recipeFor(Tools->Instructions->getName(Decoded.getOpcode()));
  Instruction Blank;
  Blank.Size = Skipped + Size;
  Instruction Result = Blank;
  Result.Does = How->Does;
  Result.Detail = How->Detail;
  Result.Width = How->Width;

  if (!takeOperands(Decoded, *How, Result)) {
    Result = Blank;
    Result.Does = Action::Native;
    if (!encode(Decoded, Result)) {
      const MCInstrDesc &Traits = Tools->Instructions->get(Decoded.getOpcode());
      bool Jumps = Traits.isBranch() || Traits.isCall() || Traits.isReturn();
      Blank.Does = Jumps ? Action::Trap : Action::Refuse;
      return Blank;
    }
  }
  if (Result.Does == Action::MoveString || Result.Does == Action::StoreString) {
    Result.Detail = is_contained(Bytes.take_front(Size), RepeatPrefix);
  } else if (Result.IsIndirect && Result.Width == 0) {
    Result.Width = Flows.operandWidth(Decoded);
    if (Result.Does != Action::Native)
      Result.Width = std::min<uint8_t>(Result.Width, sizeof(uint64_t));
  }
  Result.Needs = registersNeeded(Result);
  return Result;
}

} // namespace hotweave::x86
