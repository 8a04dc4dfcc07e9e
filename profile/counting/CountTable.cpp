#include "profile/counting/CountTable.h"
#include "profile/support/Cursor.h"
#include "profile/support/Failure.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace hotweave {

static constexpr uint64_t Version = 1;

size_t CountTable::counters() const {
  return count_if(Edges, [](const CountEdge &Each) {
    return Each.Kind == CountEdge::Counted;
  });
}

void writeCountTable(const CountTable &Table, raw_ostream &Out) {
  encodeULEB128(Version, Out);
  encodeULEB128(Table.Edges.size(), Out);
  for (const CountEdge &Each : Table.Edges)
    for (uint64_t Field : {Each.From, Each.To, uint64_t(Each.Kind)})
      encodeULEB128(Field, Out);
  encodeULEB128(Table.Insertions.size(), Out);
  for (const Insertion &Each : Table.Insertions)
    for (uint64_t Field : {Each.BlockId, Each.Instructions})
      encodeULEB128(Field, Out);
}

template <typename Word> static Word readWord(Cursor &In) {
  StringRef Bytes = In.bytes(sizeof(Word));
  return Bytes.empty()
             ? 0
             : support::endian::read<Word>(Bytes.data(), endianness::little);
}

static uint64_t readAtMost(uint64_t Largest, Cursor &In) {
  uint64_t Number = In.number();
  if (Number <= Largest)
    return Number;
  In.fail("a block's ID or an edge's kind is out of range");
  return 0;
}

Expected<std::vector<CountTable>> readCountTables(StringRef Section) {
  constexpr uint64_t LastNode = nodeOf(UINT32_MAX, BlockPart::End);
  Cursor In(Section);
  std::vector<CountTable> Tables;
  while (!In.atEnd()) {
    CountTable &Table = Tables.emplace_back();
    Table.Address = readWord<uint64_t>(In);
    Table.CountersAddress = readWord<uint64_t>(In);
    if (In.number() != Version)
      In.fail("another release of Hotweave built this binary, or it is "
              "damaged");
    Table.Edges.resize(In.count(/*ItemBytes=*/3));
    for (CountEdge &Each : Table.Edges)
      Each = {readAtMost(LastNode, In), readAtMost(LastNode, In),
              CountEdge::Kinds(readAtMost(CountEdge::Uncountable, In))};
    Table.Insertions.resize(In.count(/*ItemBytes=*/6));
    for (Insertion &Each : Table.Insertions)
      Each = {readAtMost(UINT32_MAX, In), In.number()};
    for (Insertion &Each : Table.Insertions)
      Each.Offset = readWord<uint32_t>(In);
  }
  if (In.failed())
    return failure(In.problem());
  return Tables;
}

} // namespace hotweave
