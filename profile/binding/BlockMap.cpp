#include "profile/binding/BlockMap.h"
#include "profile/counting/CountFiles.h"
#include "profile/support/Failure.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Object/Decompressor.h"
#include "llvm/Object/ELFObjectFile.h"
#include <map>

using namespace llvm;

namespace hotweave {

/// The versions of the block map that LLVM's reader knows.
static constexpr StringLiteral KnownMapVersions =
    "2 to 5, the last being that of LLVM 22";

/// Opens a section that `objcopy --compress-debug-sections` has compressed. A
/// damaged size is refused, because allocating it would exhaust memory.
static Expected<object::Decompressor>
openCompressed(object::SectionRef Section) {
  // The highest compression ratio that DEFLATE can reach.
  constexpr uint64_t LargestRatio = 1032;
  Expected<StringRef> Stored = Section.getContents();
  if (!Stored)
    return Stored.takeError();
  auto Opened = object::Decompressor::create("", *Stored, /*IsLE=*/true,
                                             /*Is64Bit=*/true);
  if (Opened && Opened->getDecompressedSize() / LargestRatio > Stored->size())
    return failure("it claims an impossible size when decompressed");
  return Opened;
}

template <typename Record>
using RecordReader = Expected<std::vector<Record>> (*)(StringRef);

template <typename Record>
static Expected<std::vector<Record>> recordsIn(object::SectionRef Section,
                                               RecordReader<Record> Read) {
  if (!Section.isCompressed()) {
    Expected<StringRef> Contents = Section.getContents();
    return Contents ? Read(*Contents) : Contents.takeError();
  }
  Expected<object::Decompressor> Opened = openCompressed(Section);
  if (!Opened)
    return Opened.takeError();
  SmallString<0> Contents;
  if (Error Cause = Opened->resizeAndDecompress(Contents))
    return Cause;
  return Read(Contents);
}

/// Reads the first section that has one of \p Names, if there is one.
template <typename Record>
static Expected<std::vector<Record>> recordsOf(const Binary &File,
                                               ArrayRef<StringRef> Names,
                                               RecordReader<Record> Read) {
  for (object::SectionRef Section : File.object().sections()) {
    Expected<StringRef> Name = Section.getName();
    if (!Name)
      return Name.takeError();
    if (!is_contained(Names, *Name))
      continue;
    auto Records = recordsIn(Section, Read);
    if (!Records)
      return failure("section " + *Name + ": " + toString(Records.takeError()));
    return Records;
  }
  return std::vector<Record>();
}

bool isCountingBuild(const Binary &File) {
  return any_of(File.codeObject().sections(), [](object::SectionRef Section) {
    return expectedToOptional(Section.getName()) == HOTWEAVE_MODULE_SECTION;
  });
}

bool hasMappedCode(const Binary &File) {
  return File.hasBlockMap() && !File.isStripped();
}

/// The map's section is found by its type, under any name.
static Expected<std::vector<object::BBAddrMap>>
mapsOf(const Binary &File, std::vector<object::PGOAnalysisMap> &Analyses) {
  for (object::ELFSectionRef Section : File.object().sections())
    if (Section.getType() == ELF::SHT_LLVM_BB_ADDR_MAP &&
        Section.isCompressed())
      if (Error Cause = openCompressed(Section).takeError())
        return failure("damaged block map: " + toString(std::move(Cause)));
  auto Maps = File.object().readBBAddrMap(std::nullopt, &Analyses);
  if (Maps)
    return Maps;
  std::string Cause = toString(Maps.takeError());
  StringRef Version = StringRef(Cause)
                          .split("unsupported SHT_LLVM_BB_ADDR_MAP version: ")
                          .second;
  if (Version.empty())
    return failure("damaged block map: " + Cause);
  return failure("the block map has version " + Version +
                 "; this Hotweave reads versions " + KnownMapVersions);
}

static PlacedFunction placeMapped(const object::BBAddrMap &Map,
                                  const object::PGOAnalysisMap &Analysis) {
  PlacedFunction Function;
  Function.Address = Map.getFunctionAddress();
  Function.EntryPartBlocks = Map.getBBEntries().size();
  Function.IsMapped = true;
  Function.Blocks.reserve(Map.getNumBBEntries());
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

using FunctionsByAddress = std::map<uint64_t, PlacedFunction>;

static Expected<FunctionsByAddress> placeFunctions(const Binary &File) {
  std::vector<object::PGOAnalysisMap> Analyses;
  auto Maps = mapsOf(File, Analyses);
  if (!Maps)
    return Maps.takeError();

  FunctionsByAddress ByAddress;
  DenseSet<uint64_t> MappedParts;
  for (auto [Map, Analysis] : zip(*Maps, Analyses)) {
    PlacedFunction Function = placeMapped(Map, Analysis);
    Function.Symbols = File.symbolsAt(Function.Address);
    // A function without code shares its address with the next one.
    if (Function.Symbols.empty() ||
        Function.Symbols.front().Address != Function.Address ||
        none_of(Function.Blocks, [](auto &Block) { return Block.Size; }))
      continue;
    if (any_of(Function.Blocks, [&](const PlacedBlock &Block) {
          return Block.Size > File.codeAt(Block.Address).size();
        }))
      return failure("damaged block map: a block of '" +
                     Function.Symbols.front().Name + "' lies outside the code");
    for (const auto &Range : Map.getBBRanges())
      MappedParts.insert(Range.BaseAddress);
    ByAddress.emplace(Function.Address, std::move(Function));
  }

  for (ArrayRef<FunctionSymbol> Rest = File.symbols(); !Rest.empty();) {
    uint64_t Address = Rest.front().Address;
    ArrayRef<FunctionSymbol> Aliases = Rest.take_while(
        [&](const FunctionSymbol &Next) { return Next.Address == Address; });
    Rest = Rest.drop_front(Aliases.size());
    if (!Aliases.front().IsPltStub && !MappedParts.contains(Address))
      ByAddress.emplace(Address, placeUnmapped(Aliases));
  }
  return ByAddress;
}

static bool returnsOrBranches(const PackedNote &Note) {
  return any_of(Note.unpack().Blocks, [](const BlockProfile &Block) {
    return (Block.Flags & BlockProfile::Returns) || !Block.Successors.empty();
  });
}

static Error addNotes(const Binary &File, FunctionsByAddress &ByAddress) {
  auto Notes = recordsOf(File, {NoteSection, LinkedNoteSection}, readNotes);
  if (!Notes)
    return Notes.takeError();
  for (PackedNote &Note : *Notes) {
    auto Found = ByAddress.find(Note.Address);
    if (Found == ByAddress.end() || !Found->second.IsMapped || !Note.HasCode)
      continue;
    // Empty inline assembly passes for code, so an address can still have
    // several notes.
    if (!Found->second.Note || returnsOrBranches(Note))
      Found->second.Note = std::move(Note);
  }
  auto Tables = recordsOf(File, {CountTableSection, LinkedCountTableSection},
                          readCountTables);
  if (!Tables)
    return Tables.takeError();
  for (CountTable &Table : *Tables) {
    auto Found = ByAddress.find(Table.Address);
    if (Found != ByAddress.end() && Found->second.Note)
      Found->second.Counting = std::move(Table);
  }
  return Error::success();
}

Expected<BlockMap> BlockMap::read(const Binary &File) {
  // LLVM's form of the map is freed before the notes are read, since it takes
  // hundreds of megabytes in a large program.
  Expected<FunctionsByAddress> ByAddress = placeFunctions(File);
  if (Error Cause =
          ByAddress ? addNotes(File, *ByAddress) : ByAddress.takeError())
    return failure(File.path() + ": " + toString(std::move(Cause)));

  BlockMap Result;
  Result.Functions.reserve(ByAddress->size());
  for (auto &[Address, Function] : *ByAddress)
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
    // The other blocks may lie in any number of sections, so each is a part.
    for (const PlacedBlock &Block : Blocks.drop_front(Split))
      if (Block.Size)
        Parts.push_back({Block.Address, Block.end(), Position});
  }
  stable_sort(Parts, [](const Part &A, const Part &B) {
    return std::tie(A.Begin, A.End) < std::tie(B.Begin, B.End);
  });
  // Padding between two parts of one function belongs to the first.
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
