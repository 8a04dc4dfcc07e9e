#include "profile/binary/Disassembler.h"
#include "profile/binary/Targets.h"
#include "profile/support/Failure.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInstrAnalysis.h"
#include "llvm/Object/ELFObjectFile.h"

using namespace llvm;

namespace hotweave {

Disassembler::Disassembler(const Binary &File,
                           std::unique_ptr<TargetTools> Tools)
    : File(File), Tools(std::move(Tools)) {}
Disassembler::~Disassembler() = default;

Expected<std::unique_ptr<Disassembler>>
Disassembler::create(const Binary &File) {
  Triple Machine = File.object().makeTriple();
  std::unique_ptr<TargetTools> Tools = TargetTools::create(Machine);
  if (!Tools)
    return createFileError(File.path(),
                           failure("cannot decode " + Machine.getArchName() +
                                   " code, only x86-64 and AArch64"));
  return std::unique_ptr<Disassembler>(
      new Disassembler(File, std::move(Tools)));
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
  ArrayRef<uint8_t> Bytes = File.codeAt(Address);
  if (Bytes.empty() ||
      Tools->Decoder->getInstruction(Instruction, Result.Size, Bytes, Address,
                                     nulls()) == MCDisassembler::Fail)
    return std::nullopt;

  StringRef Name = Tools->Instructions->getName(Instruction.getOpcode());
  Result.Flow = flowOf(Tools->Instructions->get(Instruction.getOpcode()));
  uint64_t Target = 0;
  if (Result.Flow != DecodedInstruction::Plain &&
      Tools->Analysis->evaluateBranch(Instruction, Address, Result.Size,
                                      Target))
    Result.Target = Target;
  if (Name.starts_with("JMP64m"))
    Result.Reference = absoluteJumpTable(Instruction);
  else if (Name == "LEA64r")
    Result.Reference = Tools->Analysis->evaluateMemoryOperandAddress(
        Instruction, Tools->Subtarget.get(), Address, Result.Size);
  return Result;
}

} // namespace hotweave
