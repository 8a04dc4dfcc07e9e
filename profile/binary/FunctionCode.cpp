#include "profile/binary/FunctionCode.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace hotweave {

FunctionCode::FunctionCode(const Binary &File, const Disassembler &Decoder,
                           const FunctionSymbol &Symbol)
    : Symbol(Symbol) {
  for (uint64_t Offset = 0; Offset < Symbol.Size;) {
    std::optional<DecodedInstruction> Next =
        Decoder.decode(Symbol.Address + Offset);
    if (Next)
      Instructions.push_back(*Next);
    else if (File.codeAt(Symbol.Address + Offset).empty())
      break;
    Offset += Next ? Next->Size : 1;
  }
  StartsBlock.resize(Instructions.size());

  bool JumpsIndirectly = false;
  for (const DecodedInstruction &Next : Instructions) {
    if (Next.Flow == DecodedInstruction::Plain ||
        Next.Flow == DecodedInstruction::Call)
      continue;
    if (Next.Target)
      addBlockStart(*Next.Target);
    JumpsIndirectly |= Next.Flow == DecodedInstruction::Jump && !Next.Target;
    // BOLT treats a conditional jump and the unconditional jump after it as the
    // end of a single block.
    const DecodedInstruction *After = instructionAt(Next.end());
    if (Next.Flow != DecodedInstruction::ConditionalJump ||
        !jumpsWithin(Next) || !After ||
        After->Flow != DecodedInstruction::Jump || !jumpsWithin(*After))
      addBlockStart(Next.end());
  }
  if (JumpsIndirectly)
    addJumpTables(File);
}

bool FunctionCode::jumpsWithin(const DecodedInstruction &Jump) const {
  return !Jump.Target || *Jump.Target - Symbol.Address < Symbol.Size;
}

/// Finds jump tables by guessing: any address that the code refers to may start
/// one. A table ends at the next such address, or at the first entry that does
/// not point to an instruction.
void FunctionCode::addJumpTables(const Binary &File) {
  std::vector<std::pair<uint64_t, bool>> Tables;
  for (const DecodedInstruction &Next : Instructions)
    if (Next.Reference)
      Tables.emplace_back(*Next.Reference,
                          Next.Flow == DecodedInstruction::Jump);
  sort(Tables);

  for (size_t Index = 0; Index < Tables.size(); ++Index) {
    auto [Table, IsAbsolute] = Tables[Index];
    addBlockStart(Table);
    ArrayRef<uint8_t> Entries = File.bytesAt(Table);
    if (Index + 1 < Tables.size())
      Entries = Entries.take_front(Tables[Index + 1].first - Table);
    size_t Width = IsAbsolute ? 8 : 4;
    for (; Entries.size() >= Width; Entries = Entries.drop_front(Width)) {
      uint64_t Target =
          IsAbsolute ? support::endian::read64le(Entries.data())
                     : Table + static_cast<int32_t>(
                                   support::endian::read32le(Entries.data()));
      // Compilers point an unreachable case at the function's end.
      if (!instructionAt(Target) && Target != Symbol.Address + Symbol.Size)
        break;
      addBlockStart(Target);
    }
  }
}

const DecodedInstruction *FunctionCode::instructionAt(uint64_t Address) const {
  auto Found = partition_point(Instructions, [&](const DecodedInstruction &At) {
    return At.Address < Address;
  });
  return Found != Instructions.end() && Found->Address == Address ? &*Found
                                                                  : nullptr;
}

bool FunctionCode::followsCall(uint64_t Address) const {
  const DecodedInstruction *At = instructionAt(Address);
  return At && At != Instructions.data() &&
         At[-1].Flow == DecodedInstruction::Call;
}

void FunctionCode::addBlockStart(uint64_t Address) {
  if (const DecodedInstruction *At = instructionAt(Address))
    StartsBlock[At - Instructions.data()] = true;
}

bool FunctionCode::forEachFallThrough(
    uint64_t First, uint64_t Last,
    function_ref<void(const DecodedInstruction &)> Visit) const {
  const DecodedInstruction *Begin = instructionAt(First);
  const DecodedInstruction *End = instructionAt(Last);
  if (!Begin || !End || Begin > End)
    return false;
  ArrayRef<DecodedInstruction> Passed(Begin, End);
  if (any_of(Passed, [](const DecodedInstruction &Next) {
        return Next.Flow == DecodedInstruction::Jump ||
               Next.Flow == DecodedInstruction::Return;
      }))
    return false;
  for (const DecodedInstruction &Next : Passed)
    if (StartsBlock[&Next - Instructions.data() + 1])
      Visit(Next);
  return true;
}

} // namespace hotweave
