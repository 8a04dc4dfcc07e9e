// Reads `.hwp`. Opening checks the checksum and decodes the names and the
// index, without copying a string; a function is decoded when asked for.

#include "profile/Probes.h"
#include "profile/SameFunction.h"
#include "profile/formats/ForeignFile.h"
#include "profile/formats/hwp/Encoding.h"
#include "profile/formats/hwp/Hwp.h"
#include "profile/support/Cursor.h"
#include "profile/support/Failure.h"
#include "profile/support/InputStream.h"
#include "profile/support/Sorting.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/xxhash.h"
#include <mutex>
#include <optional>

using namespace llvm;

namespace hotweave {
namespace {

/// A cursor that also reads references into the name table, and charges their
/// lengths to a budget: a two-byte reference can stand for megabytes.
class NameCursor : public Cursor {
public:
  NameCursor(StringRef Bytes, ArrayRef<StringRef> Names, uint64_t &Budget)
      : Cursor(Bytes), Names(Names), Budget(Budget) {}

  /// Empty after a problem.
  std::optional<size_t> reference() {
    uint64_t Number = number();
    if (Number >= Names.size())
      fail("name " + Twine(Number) + " is not in the name table");
    else if (Names[Number].size() > Budget)
      fail("its names, counting repeats, exceed the limit");
    if (failed())
      return std::nullopt;
    Budget -= Names[Number].size();
    return Number;
  }
  StringRef text() {
    std::optional<size_t> Number = reference();
    return Number ? Names[*Number] : StringRef();
  }
  std::vector<std::string> texts() {
    std::vector<std::string> Texts(count(1));
    for (std::string &Text : Texts)
      Text = text().str();
    return Texts;
  }
  FunctionName name() { return {text().str(), text().str()}; }

private:
  ArrayRef<StringRef> Names;
  uint64_t &Budget;
};

/// A function's name as two places in the name table.
struct NameNumbers {
  size_t Name = 0;
  size_t Source = 0;
};

struct IndexEntry {
  NameNumbers Name;
  StringRef File;
  uint64_t GraphHash = 0;
  uint64_t BlockCount = 0;
  StringRef Record;
  size_t FirstAlias = 0;
  size_t AliasCount = 0;
};

// The fewest bytes that each kind of list item takes.
constexpr size_t EntryBytes = 7, AliasBytes = 2, BlockBytes = 8,
                 SuccessorBytes = 4, CallBytes = 4, SampleBytes = 2,
                 RecordingBytes = 5;

void decodeBlock(NameCursor &In, BlockProfile &Block) {
  Block.Id = In.number();
  Block.Size = In.number();
  Block.Instructions = In.number();
  Block.Fingerprint = In.number();
  Block.Flags = In.number();
  Block.Successors.resize(In.count(SuccessorBytes));
  for (Successor &Edge : Block.Successors)
    Edge = {In.number(), In.number(), In.number(), In.number()};
  Block.Calls.resize(In.count(CallBytes));
  for (Call &Site : Block.Calls)
    Site = {In.number(), In.name(), In.number()};
  Block.Samples.resize(In.count(SampleBytes));
  for (Sample &Site : Block.Samples)
    Site = {In.number(), In.number()};
}

constexpr StringLiteral ConflictStart = "<<<<<<< ";

/// Whether a version control system merged two profiles as if they were text.
/// The lines that they share, such as the magic number's, come first.
bool hasConflictMarker(StringRef Bytes) {
  return Bytes.starts_with(ConflictStart) ||
         Bytes.contains(("\n" + ConflictStart).str());
}

void skipUnknown(Cursor &In, uint64_t Tag) {
  if (!hwp::isSkippable(Tag))
    In.fail("part " + Twine(Tag) + " needs a newer Hotweave");
}

} // namespace

struct HwpReader::Sections {
  std::unique_ptr<MemoryBuffer> File;
  HwpLimits Limits;
  uint64_t Checksum = 0;

  std::unique_ptr<uint8_t[]> NameBytes;
  std::vector<StringRef> Names;
  /// What is left of Limits.SpelledBytes after reading the origin and the
  /// index.
  uint64_t RecordBudget = 0;

  std::vector<std::string> BuildIds, Events;
  std::vector<RecordingSummary> Recordings;
  std::vector<IndexEntry> Entries;
  std::vector<NameNumbers> Aliases;
  /// Sorted pairs of a name's number and a position in Entries.
  std::vector<std::pair<size_t, size_t>> ByName;

  std::once_flag SpellOnce;
  std::vector<Entry> SpelledEntries;
  std::once_flag DriftOnce;
  NameIndex<size_t> Drifting;

  Error refuse(const Twine &Cause) const {
    return failure(File->getBufferIdentifier() + ": " + Cause);
  }
  Error check(const Cursor &In, const Twine &Part) const {
    if (In.failed())
      return refuse("cannot read " + Part + ": " + In.problem());
    return Error::success();
  }
  FunctionName spell(NameNumbers Name) const {
    return {Names[Name.Name].str(), Names[Name.Source].str()};
  }

  Expected<StringRef> checkEnvelope();
  Error decodeSections(StringRef Body);
  Error decodeNames(StringRef Bytes);
  Error decodeOrigin(StringRef Bytes);
  Error decodeRecordings(StringRef Bytes);
  Error decodeTime(StringRef Bytes);
  Error decodeIndex(StringRef Bytes, StringRef RecordBytes);
  Expected<FunctionProfile> decodeFunction(const IndexEntry &Indexed,
                                           uint64_t &Budget) const;
};

/// Returns the bytes between the header and the checksum.
Expected<StringRef> HwpReader::Sections::checkEnvelope() {
  StringRef Bytes = File->getBuffer();
  if (StringRef Why = explainForeignFile(Bytes); !Why.empty())
    return refuse(Why);
  if (!looksLikeHwp(Bytes))
    return refuse(Bytes.empty() ? "the file is empty" : "not a .hwp file");
  Cursor In(Bytes);
  bool HasMagic = In.bytes(hwp::Magic.size()) == hwp::Magic;
  uint64_t Version = In.number();
  if (!In.failed() && !HasMagic)
    return refuse("the magic number is damaged; was the file copied as text?");
  if (!In.failed() && Version != hwp::Version)
    return refuse(".hwp version " + Twine(Version) +
                  " is not supported; this Hotweave reads version " +
                  Twine(hwp::Version));
  StringRef Body = In.blob();
  StringRef Stored = In.bytes(hwp::ChecksumBytes);
  if (In.failed())
    return refuse("the file is cut short or its header is damaged");
  if (!In.atEnd())
    return refuse("the file is damaged: it is longer than its header says");
  Checksum = xxh3_64bits(Bytes.drop_back(hwp::ChecksumBytes));
  if (Checksum != support::endian::read64le(Stored.data()))
    return refuse("the file is damaged: its checksum does not match");
  return Body;
}

Error HwpReader::Sections::decodeSections(StringRef Body) {
  struct KnownSection {
    uint64_t Tag;
    std::optional<StringRef> Bytes;
  };
  KnownSection Known[] = {{hwp::NamesTag},      {hwp::OriginTag},
                          {hwp::IndexTag},      {hwp::FunctionsTag},
                          {hwp::RecordingsTag}, {hwp::TimeTag}};
  Cursor In(Body);
  while (!In.atEnd()) {
    uint64_t Tag = In.number();
    StringRef Bytes = In.blob();
    auto *Section =
        find_if(Known, [&](const KnownSection &S) { return S.Tag == Tag; });
    if (Section == std::end(Known))
      skipUnknown(In, Tag);
    else if (Section->Bytes)
      In.fail("section " + Twine(Tag) + " occurs twice");
    else
      Section->Bytes = Bytes;
  }
  for (const KnownSection &Section : Known)
    if (!Section.Bytes && !hwp::isSkippable(Section.Tag))
      In.fail("section " + Twine(Section.Tag) + " is missing");
  if (Error Problem = check(In, "the sections"))
    return Problem;

  const auto &[Table, Origin, Index, Records, Summaries, Time] = Known;
  RecordBudget = Limits.SpelledBytes;
  if (Error Problem = decodeNames(*Table.Bytes))
    return Problem;
  if (Error Problem = decodeOrigin(*Origin.Bytes))
    return Problem;
  if (Summaries.Bytes)
    if (Error Problem = decodeRecordings(*Summaries.Bytes))
      return Problem;
  if (Time.Bytes)
    if (Error Problem = decodeTime(*Time.Bytes))
      return Problem;
  return decodeIndex(*Index.Bytes, *Records.Bytes);
}

Error HwpReader::Sections::decodeNames(StringRef Bytes) {
  Cursor Packed(Bytes);
  uint64_t Stated = Packed.number();
  StringRef Compressed = Packed.blob();
  Packed.expectEnd();
  if (Stated > Limits.NameTableBytes)
    Packed.fail(Twine(Stated) + " bytes exceed the limit of " +
                Twine(Limits.NameTableBytes));
  if (Packed.failed())
    return check(Packed, "the name table");

  // Left uninitialised, so that a false length touches no memory.
  NameBytes.reset(new uint8_t[Stated]);
  size_t Actual = Stated;
  if (Error Problem = compression::zstd::decompress(
          arrayRefFromStringRef(Compressed), NameBytes.get(), Actual))
    Packed.fail("zstd: " + toString(std::move(Problem)));
  else if (Actual != Stated)
    Packed.fail("it is shorter than stated");
  if (Packed.failed())
    return check(Packed, "the name table");

  Cursor In(toStringRef(ArrayRef(NameBytes.get(), Actual)));
  size_t Count = In.count(1);
  if (Count > Limits.Names)
    In.fail(Twine(Count) + " names exceed the limit of " + Twine(Limits.Names));
  else
    Names.reserve(Count);
  while (Names.size() < Count && !In.failed()) {
    StringRef Text = In.blob();
    if (!Names.empty() && Text <= Names.back())
      In.fail("the names are out of order");
    Names.push_back(Text);
  }
  In.expectEnd();
  return check(In, "the name table");
}

Error HwpReader::Sections::decodeOrigin(StringRef Bytes) {
  NameCursor In(Bytes, Names, RecordBudget);
  BuildIds = In.texts();
  Events = In.texts();
  In.expectEnd();
  return check(In, "the build IDs and events");
}

Error HwpReader::Sections::decodeRecordings(StringRef Bytes) {
  Cursor In(Bytes);
  Recordings.resize(In.count(RecordingBytes));
  for (RecordingSummary &Next : Recordings)
    Next = {In.number(), In.number(), In.number(), In.number(), In.number()};
  In.expectEnd();
  return check(In, "the list of recordings");
}

Error HwpReader::Sections::decodeTime(StringRef Bytes) {
  Cursor In(Bytes);
  for (RecordingSummary &Next : Recordings)
    for (uint64_t &Share : Next.Time)
      Share = In.number();
  In.expectEnd();
  return check(In, "the recordings' time");
}

Error HwpReader::Sections::decodeIndex(StringRef Bytes, StringRef RecordBytes) {
  NameCursor In(Bytes, Names, RecordBudget);
  Cursor Records(RecordBytes);
  auto DecodeName = [&](size_t Position) {
    NameNumbers Name{In.reference().value_or(0), In.reference().value_or(0)};
    ByName.emplace_back(Name.Name, Position);
    return Name;
  };
  Entries.resize(In.count(EntryBytes));
  ByName.reserve(Entries.size());
  for (size_t Position = 0; Position < Entries.size(); ++Position) {
    IndexEntry &Indexed = Entries[Position];
    Indexed.Name = DecodeName(Position);
    Indexed.File = In.text();
    Indexed.GraphHash = In.number();
    Indexed.BlockCount = In.number();
    Indexed.Record = Records.bytes(In.number());
    if (Indexed.BlockCount > Indexed.Record.size() / BlockBytes)
      Records.fail("a function is too short for its blocks");
    Indexed.FirstAlias = Aliases.size();
    Indexed.AliasCount = In.count(AliasBytes);
    for (size_t I = 0; I < Indexed.AliasCount; ++I)
      Aliases.push_back(DecodeName(Position));
  }
  In.expectEnd();
  Records.expectEnd();
  sortDistinct(ByName);
  return check(In.failed() ? In : Records, "the index");
}

Expected<FunctionProfile>
HwpReader::Sections::decodeFunction(const IndexEntry &Indexed,
                                    uint64_t &Budget) const {
  FunctionProfile Function;
  Function.Name = spell(Indexed.Name);
  Function.File = Indexed.File.str();
  for (NameNumbers Alias :
       ArrayRef(Aliases).slice(Indexed.FirstAlias, Indexed.AliasCount))
    Function.Aliases.push_back(spell(Alias));

  NameCursor In(Indexed.Record, Names, Budget);
  Function.Symbols = In.texts();
  Function.Flags = In.number();
  Function.EntryCount = In.number();
  Function.EntryEstimate = In.number();
  Function.Blocks.resize(In.count(BlockBytes));
  for (BlockProfile &Block : Function.Blocks)
    decodeBlock(In, Block);
  while (!In.atEnd()) {
    uint64_t Tag = In.number();
    StringRef Bytes = In.blob();
    if (Tag != hwp::ProbesTag && Tag != hwp::ProbeOriginsTag)
      skipUnknown(In, Tag);
    else if (Error Problem = Tag == hwp::ProbesTag
                                 ? decodeProbes(Bytes, Function.Blocks)
                                 : decodeOrigins(Bytes, Function.Origins))
      In.fail("its probes: " + toString(std::move(Problem)));
  }
  if (Function.Blocks.size() != Indexed.BlockCount ||
      Function.graphHash() != Indexed.GraphHash)
    In.fail("its graph is not the one in the index");
  if (Error Problem = check(In, "function '" + Function.Name.Name + "'"))
    return Problem;
  return Function;
}

bool looksLikeHwp(StringRef Bytes) {
  if (Bytes.starts_with(ConflictStart))
    Bytes = Bytes.split('\n').second;
  // Only the magic's start is compared, so that a file that is cut short, or
  // whose line ends were converted, still gets this reader's message.
  constexpr size_t Signature = 4;
  return !Bytes.empty() && hwp::Magic.starts_with(Bytes.take_front(Signature));
}

Expected<StringRef> peekHwp(InputStream &In, const HwpLimits &Limits) {
  constexpr size_t LongestHeader = 32;
  Expected<StringRef> Start = In.peek(LongestHeader);
  if (!Start)
    return Start.takeError();
  Cursor Header(*Start);
  if (Header.bytes(hwp::Magic.size()) != hwp::Magic ||
      Header.number() != hwp::Version)
    return Start;
  uint64_t BodyBytes = Header.number();
  if (BodyBytes > Limits.StreamedBytes)
    return failure(In.name() + ": its header is damaged, or its " +
                   Twine(BodyBytes) + " bytes exceed the limit of " +
                   Twine(Limits.StreamedBytes));
  return In.peek(LongestHeader + BodyBytes + hwp::ChecksumBytes + 1);
}

HwpReader::HwpReader() : Data(std::make_unique<Sections>()) {}
HwpReader::~HwpReader() = default;

Expected<std::unique_ptr<HwpReader>>
HwpReader::open(std::unique_ptr<MemoryBuffer> Buffer, const HwpLimits &Limits) {
  std::unique_ptr<HwpReader> Reader(new HwpReader);
  Reader->Data->File = std::move(Buffer);
  Reader->Data->Limits = Limits;
  Expected<StringRef> Body = Reader->Data->checkEnvelope();
  if (!Body && hasConflictMarker(Reader->Data->File->getBuffer())) {
    consumeError(Body.takeError());
    return Reader->Data->refuse(
        "the file holds the markers of a merge conflict; keep one side's "
        "profile, as 'git checkout --ours' does, or record it again");
  }
  if (!Body)
    return Body.takeError();
  if (Error Problem = Reader->Data->decodeSections(*Body))
    return Problem;
  return Reader;
}

uint64_t HwpReader::checksum() const { return Data->Checksum; }

HwpReader::Entry HwpReader::entry(size_t Position) const {
  const IndexEntry &Indexed = Data->Entries[Position];
  return {Data->spell(Indexed.Name), Indexed.GraphHash, Indexed.BlockCount,
          Indexed.File.str()};
}

ArrayRef<HwpReader::Entry> HwpReader::index() const {
  std::call_once(Data->SpellOnce, [&] {
    Data->SpelledEntries.reserve(Data->Entries.size());
    for (size_t Position = 0; Position < Data->Entries.size(); ++Position)
      Data->SpelledEntries.push_back(entry(Position));
  });
  return Data->SpelledEntries;
}

std::vector<size_t> HwpReader::find(StringRef Name) const {
  std::vector<size_t> Positions;
  auto Match = partition_point(Data->ByName, [&](const auto &Pair) {
    return Data->Names[Pair.first] < Name;
  });
  for (; Match != Data->ByName.end() && Data->Names[Match->first] == Name;
       ++Match)
    Positions.push_back(Match->second);
  return Positions;
}

std::vector<size_t> HwpReader::findWithoutDrift(StringRef Name) const {
  if (nameWithoutDrift(Name) == Name)
    return {};
  std::call_once(Data->DriftOnce, [&] {
    for (auto [Number, Position] : Data->ByName)
      Data->Drifting.add(Data->Names[Number], Position);
  });
  return Data->Drifting.lookalikes(Name);
}

Expected<FunctionProfile> HwpReader::read(size_t Position) const {
  uint64_t Budget = Data->RecordBudget;
  return Data->decodeFunction(Data->Entries[Position], Budget);
}

Expected<Profile> HwpReader::readAll() const {
  Profile Bound{Data->BuildIds, Data->Events, {}, Data->Recordings};
  Bound.Functions.reserve(Data->Entries.size());
  uint64_t Budget = Data->RecordBudget;
  for (const IndexEntry &Indexed : Data->Entries) {
    Expected<FunctionProfile> Function = Data->decodeFunction(Indexed, Budget);
    if (!Function)
      return Function.takeError();
    Bound.Functions.push_back(std::move(*Function));
  }
  return Bound;
}

} // namespace hotweave
