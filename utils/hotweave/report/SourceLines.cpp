// Walks every line table once, and looks each row up among the blocks. Asking
// for one address at a time would keep all of a large program's tables in
// memory, and parse its debugging entries too.

#include "utils/hotweave/report/SourceLines.h"
#include "profile/support/Messages.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Object/ELFObjectFile.h"
#include <map>

using namespace llvm;

namespace hotweave {

using LineTable = DWARFDebugLine::LineTable;

/// The blocks that really lie at their addresses, in address order.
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

/// Those of \p Blocks that have a byte from \p Begin up to \p End.
static ArrayRef<ArrangedBlock *> overlapping(ArrayRef<ArrangedBlock *> Blocks,
                                             uint64_t Begin, uint64_t End) {
  const auto *First = partition_point(Blocks, [&](const ArrangedBlock *Block) {
    return Block->Address + Block->Size <= Begin;
  });
  return ArrayRef(First, Blocks.end())
      .take_while(
          [&](const ArrangedBlock *Block) { return Block->Address < End; });
}

static void applyTable(const LineTable &Table,
                       ArrayRef<ArrangedBlock *> Blocks) {
  std::map<uint64_t, std::shared_ptr<const std::string>> Paths;
  auto PathOf = [&](uint64_t File) {
    auto [Entry, IsNew] = Paths.try_emplace(File);
    std::string Path;
    if (IsNew &&
        Table.getFileNameByIndex(
            File, /*CompDir=*/"",
            DILineInfoSpecifier::FileLineInfoKind::RelativeFilePath, Path))
      Entry->second = std::make_shared<const std::string>(std::move(Path));
    return Entry->second;
  };

  for (const DWARFDebugLine::Sequence &Run : Table.Sequences) {
    // The linker leaves the rows of discarded code behind, from address zero.
    if (Run.LowPC == 0)
      continue;
    for (size_t I = Run.FirstRowIndex; I + 1 < Run.LastRowIndex; ++I) {
      const DWARFDebugLine::Row &Row = Table.Rows[I];
      uint64_t Begin = Row.Address.Address;
      uint64_t End = Table.Rows[I + 1].Address.Address;
      if (Row.Line == 0 || Begin >= End)
        continue;
      for (ArrangedBlock *Block : overlapping(Blocks, Begin, End))
        if (!Block->Line.Path)
          Block->Line = {PathOf(Row.File), Row.Line};
    }
  }
}

void readSourceLines(Arrangement &Code) {
  std::string Problem;
  auto KeepFirst = [&](Error Cause) {
    std::string Text = toString(std::move(Cause));
    if (Problem.empty())
      Problem = std::move(Text);
  };
  std::unique_ptr<DWARFContext> Dwarf = DWARFContext::create(
      Code.File->object(), DWARFContext::ProcessDebugRelocations::Ignore,
      /*L=*/nullptr, /*DWPName=*/"", KeepFirst, KeepFirst);

  std::vector<ArrangedBlock *> Blocks = blocksIn(Code);
  for (const std::unique_ptr<DWARFUnit> &Unit : Dwarf->compile_units()) {
    Expected<const LineTable *> Table =
        Dwarf->getLineTableForUnit(Unit.get(), KeepFirst);
    if (!Table)
      KeepFirst(Table.takeError());
    else if (*Table)
      applyTable(**Table, Blocks);
    Dwarf->clearLineTableForUnit(Unit.get());
  }
  if (!Problem.empty())
    reportWarning(
        Code.File->path() +
        ": damaged debug info, so source lines may be missing: " + Problem);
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
