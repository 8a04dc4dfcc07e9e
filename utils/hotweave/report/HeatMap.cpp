#include "utils/hotweave/report/HeatMap.h"
#include <set>

using namespace llvm;

namespace hotweave {

/// With more cells, each would be too small on the page to point at.
static constexpr uint64_t MostCells = 4096;

uint64_t HeatMap::cellBytesFor(const Arrangement &A, const Arrangement &B) {
  uint64_t Longest = std::max(A.End - A.Begin, B.End - B.Begin);
  return alignTo(Longest / MostCells + 1, Footprint::LineBytes);
}

HeatMap::HeatMap(const Arrangement &Code, uint64_t CellBytes)
    : Begin(Code.Begin), CellBytes(CellBytes),
      Cells(divideCeil(Code.End - Code.Begin, CellBytes)) {
  addFetches(Code);
  findOwners(Code);
}

void HeatMap::forEachCell(const ArrangedFunction &Function,
                          function_ref<void(size_t, uint64_t)> Visit) const {
  if (Function.Origin == ArrangedFunction::Missing)
    return;
  for (const ArrangedBlock &Block : Function.Blocks) {
    if (Block.Size == 0)
      continue;
    uint64_t First = Block.Address - Begin;
    uint64_t Last = First + std::min(Block.Size, Footprint::LargestBlock) - 1;
    for (uint64_t Cell = First / CellBytes;
         Cell <= Last / CellBytes && Cell < Cells.size(); ++Cell)
      Visit(Cell, Block.Count);
  }
}

void HeatMap::addFetches(const Arrangement &Code) {
  for (const ArrangedFunction &Function : Code.Functions)
    if (Function.Origin != ArrangedFunction::Missing)
      for (const ArrangedBlock &Block : Function.Blocks)
        Fetches.add(Block.Address, Block.Size, Block.Count);
  for (auto [Line, Count] : Fetches.lines())
    if (uint64_t Cell = (Line * Footprint::LineBytes - Begin) / CellBytes;
        Cell < Cells.size())
      Cells[Cell].Fetches += Count;
}

void HeatMap::findOwners(const Arrangement &Code) {
  std::vector<double> OwnersRuns(Cells.size());
  for (auto [Position, Function] : enumerate(Code.Functions)) {
    std::map<size_t, double> RunsByCell;
    forEachCell(Function, [&](size_t Cell, uint64_t Count) {
      RunsByCell[Cell] += Count;
    });
    for (auto [Cell, Runs] : RunsByCell)
      if (!Cells[Cell].Owner || Runs > OwnersRuns[Cell]) {
        Cells[Cell].Owner = Position;
        OwnersRuns[Cell] = Runs;
      }
  }
  if (!Code.File)
    return;
  ArrayRef<FunctionSymbol> Symbols = Code.File->symbols();
  for (auto [Position, Cell] : enumerate(Cells)) {
    uint64_t Start = Begin + Position * CellBytes;
    ArrayRef<FunctionSymbol> Names =
        Code.File->symbolsAt(Start + CellBytes / 2);
    Symbols = Symbols.drop_while([&](const FunctionSymbol &Each) {
      return Each.Address + Each.Size <= Start;
    });
    // The middle may be padding, beside a small function.
    if (Names.empty() && !Symbols.empty() &&
        Symbols.front().Address < Start + CellBytes)
      Names = Symbols;
    if (!Cell.Owner && !Names.empty())
      Cell.Symbol = stableName(Names.front().Name);
  }
}

std::vector<size_t>
HeatMap::hotCellsOf(const ArrangedFunction &Function) const {
  std::set<size_t> Found;
  forEachCell(Function, [&](size_t Cell, uint64_t Count) {
    if (Count)
      Found.insert(Cell);
  });
  return {Found.begin(), Found.end()};
}

} // namespace hotweave
