#include "profile/binding/BlockMap.h"
#include "profile/support/Failure.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Object/ELFObjectFile.h"
#include <map>

using namespace llvm;

namespace hotweave {

static Expected<std::vector<FunctionNote>> notesOf(const Binary &File) {
  for (object::SectionRef Section : File.object().sections()) {
    Expected<StringRef> Name = Section.getName();
    if (!Name)
      return Name.takeError();
    if (*Name != NoteSection)
      continue;
    Expected<StringRef> Contents = Section.getContents();
    if (!Contents)
      return Contents.takeError();
    return readNotes(*Contents);
  }
  return std::vector<FunctionNote>();
}

static PlacedFunction placeMapped(const object::BBAddrMap &Map,
                                  const object::PGOAnalysisMap &Analysis) {
  PlacedFunction Function;
  Function.Address = Map.getFunctionAddress();
  Function.EntryPartBlocks = Map.getBBEntries().size();
  Function.IsMapped = true;
  for (const auto &Range : Map.getBBRanges())
    for (const auto &Entry : Range.BBEntries) {
      uint64_t Flags = 0;
      if (Entry.isEHPad())
        Flags |= BlockProfile::LandingPad;
      if (Entry.hasReturn())
        Flags |= BlockProfile::Returns;
      Function.Blocks.push_back(
          {Entry.ID, Range.BaseAddress + Entry.Offset, Entry.Size, Flags});
    }

  Function.HasSuccessors = Analysis.FeatEnable.BrProb &&
                           Analysis.BBEntries.size() == Function.Blocks.size();
  if (Function.HasSuccessors)
    for (auto [Block, Entry] : zip(Function.Blocks, Analysis.BBEntries))
      for (const auto &Edge : Entry.Successors)
        Block.Successors.push_back({Edge.ID, Edge.Prob.getNumerator()});
  return Function;
}

static PlacedFunction placeUnmapped(ArrayRef<FunctionSymbol> Symbols) {
  PlacedFunction Function;
  Function.Address = Symbols.front().Address;
  Function.Symbols = Symbols;
  uint64_t Size = 0;
  for (const FunctionSymbol &Symbol : Symbols)
    Size = std::max(Size, Symbol.Size);
  Function.Blocks.push_back({0, Function.Address, Size, BlockProfile::Returns});
  Function.EntryPartBlocks = 1;
  return Function;
}

Expected<BlockMap> BlockMap::read(const Binary &File) {
  std::vector<object::PGOAnalysisMap> Analyses;
  auto Maps = File.object().readBBAddrMap(std::nullopt, &Analyses);
  if (!Maps)
    return failure(File.path() +
                   ": damaged block map: " + toString(Maps.takeError()));
  auto Notes = notesOf(File);
  if (!Notes)
    return failure(File.path() + ": section " + NoteSection + ": " +
                   toString(Notes.takeError()));

  std::map<uint64_t, PlacedFunction> ByAddress;
  DenseSet<uint64_t> MappedParts;
  for (auto [Map, Analysis] : zip(*Maps, Analyses)) {
    PlacedFunction Function = placeMapped(Map, Analysis);
    Function.Symbols = File.symbolsAt(Function.Address);
    // A function without code shares its address with the next one.
    if (Function.Symbols.empty() ||
        Function.Symbols.front().Address != Function.Address ||
        none_of(Function.Blocks, [](auto &Block) { return Block.Size; }))
      continue;
    for (const auto &Range : Map.getBBRanges())
      MappedParts.insert(Range.BaseAddress);
    ByAddress.emplace(Function.Address, std::move(Function));
  }
  for (FunctionNote &Note : *Notes) {
    auto Found = ByAddress.find(Note.Address);
    if (Found != ByAddress.end() && !Note.Blocks.empty())
      Found->second.Note = std::move(Note);
  }

  for (ArrayRef<FunctionSymbol> Rest = File.symbols(); !Rest.empty();) {
    uint64_t Address = Rest.front().Address;
    ArrayRef<FunctionSymbol> Aliases = Rest.take_while(
        [&](const FunctionSymbol &Next) { return Next.Address == Address; });
    Rest = Rest.drop_front(Aliases.size());
    if (!Aliases.front().IsPltStub && !MappedParts.contains(Address))
      ByAddress.emplace(Address, placeUnmapped(Aliases));
  }

  BlockMap Result;
  for (auto &[Address, Function] : ByAddress)
    Result.Functions.push_back(std::move(Function));
  Result.indexParts();
  return Result;
}

void BlockMap::indexParts() {
  for (auto [Position, Function] : enumerate(Functions)) {
    ArrayRef<PlacedBlock> Blocks = Function.Blocks;
    size_t Split = Function.EntryPartBlocks;
    if (Split)
      Parts.push_back({Function.Address, Blocks[Split - 1].end(), Position});
    // Later blocks may lie in any number of sections. Those that adjoin, but
    // for alignment, are one part; only another function can come between.
    for (const PlacedBlock &Block : Blocks.drop_front(Split))
      if (Block.Size)
        Parts.push_back({Block.Address, Block.end(), Position});
  }
  stable_sort(Parts, [](const Part &A, const Part &B) {
    return std::tie(A.Begin, A.End) < std::tie(B.Begin, B.End);
  });
  for (size_t I = 1; I < Parts.size(); ++I)
    if (Parts[I - 1].Function == Parts[I].Function)
      Parts[I - 1].End = Parts[I].Begin;
}

std::optional<size_t> BlockMap::find(uint64_t Address) const {
  auto After = partition_point(
      Parts, [&](const Part &Each) { return Each.Begin <= Address; });
  if (After == Parts.begin() || Address >= std::prev(After)->End)
    return std::nullopt;
  return std::prev(After)->Function;
}

bool BlockMap::hasMappedFunctions() const {
  return any_of(Functions, [](auto &Function) { return Function.IsMapped; });
}

} // namespace hotweave
