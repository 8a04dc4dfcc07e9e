#include "profile/binary/Disassembler.h"
#include "profile/Failure.h"
#include "profile/binary/Targets.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInstrAnalysis.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Object/ELFObjectFile.h"

using namespace llvm;

namespace hotweave {

struct Disassembler::Machinery {
  const Binary *File = nullptr;
  MCTargetOptions Options;
  std::unique_ptr<MCRegisterInfo> Registers;
  std::unique_ptr<MCAsmInfo> Assembly;
  std::unique_ptr<MCSubtargetInfo> Subtarget;
  std::unique_ptr<MCInstrInfo> Instructions;
  std::unique_ptr<MCContext> Context;
  std::unique_ptr<MCDisassembler> Decoder;
  std::unique_ptr<MCInstrAnalysis> Analysis;
};

Disassembler::Disassembler() : Parts(std::make_unique<Machinery>()) {}
Disassembler::~Disassembler() = default;

Expected<std::unique_ptr<Disassembler>>
Disassembler::create(const Binary &File) {
  Triple Machine = File.object().makeTriple();
  const Target *Description = findTarget(Machine);
  if (!Description)
    return createFileError(File.path(),
                           failure("cannot decode " + Machine.getArchName() +
                                   " code, only x86-64 and AArch64"));
  std::unique_ptr<Disassembler> Result(new Disassembler);
  Machinery &Parts = *Result->Parts;
  Parts.File = &File;
  Parts.Registers.reset(Description->createMCRegInfo(Machine));
  Parts.Assembly.reset(
      Description->createMCAsmInfo(*Parts.Registers, Machine, Parts.Options));
  Parts.Subtarget.reset(Description->createMCSubtargetInfo(
      Machine, "", Machine.isAArch64() ? "+all" : ""));
  Parts.Instructions.reset(Description->createMCInstrInfo());
  Parts.Context =
      std::make_unique<MCContext>(Machine, Parts.Assembly.get(),
                                  Parts.Registers.get(), Parts.Subtarget.get());
  Parts.Decoder.reset(
      Description->createMCDisassembler(*Parts.Subtarget, *Parts.Context));
  Parts.Analysis.reset(
      Description->createMCInstrAnalysis(Parts.Instructions.get()));
  return Result;
}

static DecodedInstruction::Kind flowOf(const MCInstrDesc &Traits) {
  if (Traits.isCall())
    return DecodedInstruction::Call;
  if (Traits.isReturn())
    return DecodedInstruction::Return;
  if (Traits.isConditionalBranch())
    return DecodedInstruction::ConditionalJump;
  return Traits.isBranch() ? DecodedInstruction::Jump
                           : DecodedInstruction::Plain;
}

/// The table in x86-64's `jmp *table(,%index,8)`.
static std::optional<uint64_t> absoluteJumpTable(const MCInst &Jump) {
  enum { Base, Scale, Index, Displacement };
  if (Jump.getOperand(Base).getReg() || Jump.getOperand(Scale).getImm() != 8)
    return std::nullopt;
  return Jump.getOperand(Displacement).getImm();
}

std::optional<DecodedInstruction> Disassembler::decode(uint64_t Address) const {
  DecodedInstruction Result;
  Result.Address = Address;
  MCInst Instruction;
  ArrayRef<uint8_t> Bytes = Parts->File->codeAt(Address);
  if (Bytes.empty() ||
      Parts->Decoder->getInstruction(Instruction, Result.Size, Bytes, Address,
                                     nulls()) == MCDisassembler::Fail)
    return std::nullopt;

  StringRef Name = Parts->Instructions->getName(Instruction.getOpcode());
  Result.Flow = flowOf(Parts->Instructions->get(Instruction.getOpcode()));
  uint64_t Target = 0;
  if (Result.Flow != DecodedInstruction::Plain &&
      Parts->Analysis->evaluateBranch(Instruction, Address, Result.Size,
                                      Target))
    Result.Target = Target;
  if (Name.starts_with("JMP64m"))
    Result.Reference = absoluteJumpTable(Instruction);
  else if (Name == "LEA64r")
    Result.Reference = Parts->Analysis->evaluateMemoryOperandAddress(
        Instruction, Parts->Subtarget.get(), Address, Result.Size);
  return Result;
}

} // namespace hotweave
