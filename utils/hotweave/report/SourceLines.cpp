// Walks every line table once, and looks each row up among the blocks. Asking
// for one address at a time would keep all of a large program's tables in
// memory, and parse its debugging entries too.

#include "utils/hotweave/report/SourceLines.h"
#include "profile/support/Cursor.h"
#include "profile/support/Messages.h"
#include "utils/hotweave/profiles/DebugInfo.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include <map>

using namespace llvm;

namespace hotweave {

using LineTable = DWARFDebugLine::LineTable;

/// The blocks whose addresses come from the binary, in address order.
static std::vector<ArrangedBlock *> blocksIn(Arrangement &Code) {
  std::vector<ArrangedBlock *> Blocks;
  for (ArrangedFunction &Function : Code.Functions)
    if (Function.Origin == ArrangedFunction::Read ||
        Function.Origin == ArrangedFunction::Rematched)
      for (ArrangedBlock &Block : Function.Blocks)
        if (Block.Size)
          Blocks.push_back(&Block);
  stable_sort(Blocks, [](auto *A, auto *B) { return A->Address < B->Address; });
  return Blocks;
}

/// The blocks that overlap the addresses from \p Begin up to \p End.
static ArrayRef<ArrangedBlock *> overlapping(ArrayRef<ArrangedBlock *> Blocks,
                                             uint64_t Begin, uint64_t End) {
  const auto *First = partition_point(Blocks, [&](const ArrangedBlock *Block) {
    return Block->Address + Block->Size <= Begin;
  });
  return ArrayRef(First, Blocks.end())
      .take_while(
          [&](const ArrangedBlock *Block) { return Block->Address < End; });
}

/// Writes a record for each block that gets its first line from \p Table: the
/// block's position in \p Blocks, the line's number, and the file's path.
static void writeLines(const LineTable &Table, ArrayRef<ArrangedBlock *> Blocks,
                       std::vector<bool> &HasLine, raw_ostream &Out) {
  std::map<uint64_t, std::string> Paths;
  auto PathOf = [&](uint64_t File) -> StringRef {
    auto [Entry, IsNew] = Paths.try_emplace(File);
    if (IsNew)
      Table.getFileNameByIndex(
          File, /*CompDir=*/"",
          DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath,
          Entry->second);
    return Entry->second;
  };

  for (const DWARFDebugLine::Sequence &Run : Table.Sequences) {
    // The linker keeps the rows of code that it discarded, at address zero.
    if (Run.LowPC == 0)
      continue;
    for (size_t I = Run.FirstRowIndex; I + 1 < Run.LastRowIndex; ++I) {
      const DWARFDebugLine::Row &Row = Table.Rows[I];
      uint64_t Begin = Row.Address.Address;
      uint64_t End = Table.Rows[I + 1].Address.Address;
      if (Row.Line == 0 || Begin >= End)
        continue;
      for (ArrangedBlock *const &Block : overlapping(Blocks, Begin, End)) {
        size_t Position = &Block - Blocks.data();
        if (HasLine[Position] || PathOf(Row.File).empty())
          continue;
        HasLine[Position] = true;
        encodeULEB128(Position, Out);
        encodeULEB128(Row.Line, Out);
        encodeULEB128(PathOf(Row.File).size(), Out);
        Out << PathOf(Row.File);
      }
    }
  }
}

static void writeAllLines(DWARFContext &Dwarf, ArrayRef<ArrangedBlock *> Blocks,
                          raw_ostream &Out) {
  function_ref<void(Error)> Complain = Dwarf.getRecoverableErrorHandler();
  std::vector<bool> HasLine(Blocks.size());
  for (const std::unique_ptr<DWARFUnit> &Unit : Dwarf.compile_units()) {
    Expected<const LineTable *> Table =
        Dwarf.getLineTableForUnit(Unit.get(), Complain);
    if (!Table)
      Complain(Table.takeError());
    else if (*Table)
      writeLines(**Table, Blocks, HasLine, Out);
    Dwarf.clearLineTableForUnit(Unit.get());
    // These lines are then kept even if the next table crashes the parser.
    Out.flush();
  }
}

/// Gives \p Blocks the lines that writeLines() wrote to \p Records.
static void applyLines(StringRef Records, ArrayRef<ArrangedBlock *> Blocks) {
  StringMap<std::shared_ptr<const std::string>> Paths;
  for (Cursor In(Records); !In.atEnd();) {
    uint64_t Position = In.number();
    uint32_t Number = In.number();
    StringRef Path = In.blob();
    if (In.failed() || Position >= Blocks.size())
      return;
    std::shared_ptr<const std::string> &Shared = Paths[Path];
    if (!Shared)
      Shared = std::make_shared<const std::string>(Path);
    Blocks[Position]->Line = {Shared, Number};
  }
}

Error readSourceLines(Arrangement &Code) {
  std::vector<ArrangedBlock *> Blocks = blocksIn(Code);
  Expected<DebugInfoReading> Read =
      readDebugInfo(*Code.File, [&](DWARFContext &Dwarf, raw_ostream &Out) {
        writeAllLines(Dwarf, Blocks, Out);
      });
  if (!Read)
    return Read.takeError();
  applyLines(Read->Findings, Blocks);
  if (!Read->Damage.empty())
    reportWarning(Read->Path +
                  ": damaged debug info, so source lines may be missing: " +
                  Read->Damage);
  return Error::success();
}

void lendSourceLines(const Arrangement &From, Arrangement &To) {
  for (auto [Lender, Borrower] : zip_equal(From.Functions, To.Functions)) {
    if (Lender.Origin != ArrangedFunction::Read ||
        Borrower.Origin == ArrangedFunction::Rematched)
      continue;
    std::map<uint64_t, SourceLine> Lines;
    for (const ArrangedBlock &Block : Lender.Blocks)
      if (Block.Line.Path)
        Lines.emplace(Block.Id, Block.Line);
    for (ArrangedBlock &Block : Borrower.Blocks)
      if (auto Found = Lines.find(Block.Id);
          Found != Lines.end() && !Block.Line.Path)
        Block.Line = Found->second;
  }
}

} // namespace hotweave
