// Writes `.hwp`. Every integer goes through a stream, so no buffer is sized by
// a guess at its length.

#include "profile/Probes.h"
#include "profile/formats/hwp/Encoding.h"
#include "profile/formats/hwp/Hwp.h"
#include "profile/support/Cursor.h"
#include "profile/support/Failure.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace hotweave {
namespace {

/// Every string of a profile, numbered in sorted order.
class NameTable {
public:
  explicit NameTable(const Profile &Bound) {
    add(Bound.BuildIds);
    add(Bound.Events);
    for (const FunctionProfile &Function : Bound.Functions) {
      add(Function.Name);
      addText(Function.File);
      for (const FunctionName &Alias : Function.Aliases)
        add(Alias);
      add(Function.Symbols);
      for (const BlockProfile &Block : Function.Blocks)
        for (const Call &Site : Block.Calls)
          add(Site.Callee);
    }
    llvm::sort(Sorted);
    for (size_t I = 0; I < Sorted.size(); ++I)
      Numbers[Sorted[I]] = I;
  }

  ArrayRef<StringRef> sorted() const { return Sorted; }
  uint64_t numberOf(StringRef Text) const { return Numbers.lookup(Text); }
  uint64_t spelledBytes() const { return SpelledBytes; }

private:
  void addText(StringRef Text) {
    SpelledBytes += Text.size();
    if (Numbers.try_emplace(Text).second)
      Sorted.push_back(Text);
  }
  void add(const std::vector<std::string> &Texts) {
    for (const std::string &Text : Texts)
      addText(Text);
  }
  void add(const FunctionName &Name) {
    addText(Name.Name);
    addText(Name.Source);
  }

  DenseMap<StringRef, uint64_t> Numbers;
  std::vector<StringRef> Sorted;
  uint64_t SpelledBytes = 0;
};

class Encoder {
public:
  explicit Encoder(const NameTable &Names) : Names(Names) {}

  void numbers(std::initializer_list<uint64_t> Values) {
    for (uint64_t Value : Values)
      encodeULEB128(Value, Out);
  }
  void number(uint64_t Value) { numbers({Value}); }
  void raw(StringRef Contents) { Out << Contents; }
  void blob(StringRef Contents) { writeBlob(Contents, Out); }
  void section(hwp::SectionTag Tag, const Encoder &Contents) {
    number(Tag);
    blob(Contents.bytes());
  }
  void text(StringRef Text) { number(Names.numberOf(Text)); }
  void name(const FunctionName &Name) {
    text(Name.Name);
    text(Name.Source);
  }
  void texts(const std::vector<std::string> &Texts) {
    number(Texts.size());
    for (const std::string &Text : Texts)
      text(Text);
  }
  StringRef bytes() const { return {Bytes.data(), Bytes.size()}; }

private:
  const NameTable &Names;
  SmallVector<char, 0> Bytes;
  raw_svector_ostream Out{Bytes};
};

void encodePlainNames(const NameTable &Names, Encoder &Out) {
  Out.number(Names.sorted().size());
  for (StringRef Text : Names.sorted())
    Out.blob(Text);
}

void encodeNames(const NameTable &Names, Encoder &Out) {
  constexpr int CompressionLevel = 5;
  Encoder Plain(Names);
  encodePlainNames(Names, Plain);
  SmallVector<uint8_t, 0> Compressed;
  compression::zstd::compress(arrayRefFromStringRef(Plain.bytes()), Compressed,
                              CompressionLevel);
  Out.number(Plain.bytes().size());
  Out.blob(toStringRef(Compressed));
}

void encodeBlock(const BlockProfile &Block, Encoder &Out) {
  Out.numbers({Block.Id, Block.Size, Block.Instructions, Block.Fingerprint,
               Block.Flags});
  Out.number(Block.Successors.size());
  for (const Successor &Edge : Block.Successors)
    Out.numbers({Edge.Id, Edge.Probability, Edge.Count, Edge.Estimate});
  Out.number(Block.Calls.size());
  for (const Call &Site : Block.Calls) {
    Out.number(Site.Offset);
    Out.name(Site.Callee);
    Out.number(Site.Count);
  }
  Out.number(Block.Samples.size());
  for (const Sample &Site : Block.Samples)
    Out.numbers({Site.Offset, Site.Count});
}

void encodeFunction(const FunctionProfile &Function, Encoder &Index,
                    Encoder &Records) {
  size_t Start = Records.bytes().size();
  Records.texts(Function.Symbols);
  Records.numbers({Function.Flags, Function.EntryCount, Function.EntryEstimate,
                   Function.Blocks.size()});
  for (const BlockProfile &Block : Function.Blocks)
    encodeBlock(Block, Records);
  if (hasProbes(Function.Blocks)) {
    Records.number(hwp::ProbesTag);
    Records.blob(encodeProbes(Function.Blocks));
  }
  if (!Function.Origins.empty()) {
    Records.number(hwp::ProbeOriginsTag);
    Records.blob(encodeOrigins(Function.Origins));
  }

  Index.name(Function.Name);
  Index.text(Function.File);
  Index.numbers({Function.graphHash(), Function.Blocks.size(),
                 Records.bytes().size() - Start, Function.Aliases.size()});
  for (const FunctionName &Alias : Function.Aliases)
    Index.name(Alias);
}

void encodeRecordings(ArrayRef<RecordingSummary> Recordings, Encoder &Out) {
  Out.number(Recordings.size());
  for (const RecordingSummary &Next : Recordings)
    Out.numbers(
        {Next.Bursts, Next.Coverage, Next.Agreement, Next.Counts, Next.Weight});
}

} // namespace

Error checkHwpLimits(const Profile &Bound, const HwpLimits &Limits) {
  NameTable Names(Bound);
  Encoder Plain(Names);
  encodePlainNames(Names, Plain);
  auto Check = [](uint64_t Value, uint64_t Limit, StringRef Unit) -> Error {
    if (Value <= Limit)
      return Error::success();
    return failure("the profile has " + Twine(Value) + " " + Unit +
                   "; the limit for .hwp is " + Twine(Limit));
  };
  if (Error Excess = Check(Names.sorted().size(), Limits.Names, "names"))
    return Excess;
  if (Error Excess = Check(Plain.bytes().size(), Limits.NameTableBytes,
                           "bytes in its name table"))
    return Excess;
  return Check(Names.spelledBytes(), Limits.SpelledBytes,
               "bytes of names, counting repeats");
}

void writeHwp(const Profile &Bound, raw_ostream &Out) {
  NameTable Names(Bound);
  Encoder Table(Names), Origin(Names), Index(Names), Records(Names);
  encodeNames(Names, Table);
  Origin.texts(Bound.BuildIds);
  Origin.texts(Bound.Events);
  Index.number(Bound.Functions.size());
  for (const FunctionProfile &Function : Bound.Functions)
    encodeFunction(Function, Index, Records);

  Encoder Body(Names);
  Body.section(hwp::NamesTag, Table);
  Body.section(hwp::OriginTag, Origin);
  Body.section(hwp::IndexTag, Index);
  Body.section(hwp::FunctionsTag, Records);
  if (!Bound.Recordings.empty()) {
    Encoder Recordings(Names);
    encodeRecordings(Bound.Recordings, Recordings);
    Body.section(hwp::RecordingsTag, Recordings);
  }
  if (any_of(Bound.Recordings, std::mem_fn(&RecordingSummary::showsTime))) {
    Encoder Time(Names);
    for (const RecordingSummary &Next : Bound.Recordings)
      for (uint64_t Share : Next.Time)
        Time.number(Share);
    Body.section(hwp::TimeTag, Time);
  }

  Encoder File(Names);
  File.raw(hwp::Magic);
  File.number(hwp::Version);
  File.blob(Body.bytes());
  Out << File.bytes();
  support::endian::write(Out, xxh3_64bits(File.bytes()), endianness::little);
}

} // namespace hotweave
