#include "profile/binding/Note.h"
#include "profile/Probes.h"
#include "profile/support/Cursor.h"
#include "profile/support/Failure.h"
#include "profile/support/StableHash.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/LEB128.h"

using namespace llvm;

namespace hotweave {

static constexpr uint8_t PlainVersion = 1, VersionWithProbes = 2,
                         VersionWithOrigins = 3;
/// Probabilities keep their top bits, to fit two bytes.
static constexpr unsigned ProbabilityShift = 18;

bool tookEffect(Outcome Result) {
  return Result == Outcome::Applied || Result == Outcome::AppliedStale ||
         Result == Outcome::AppliedRenamed;
}

StringRef describe(Outcome Result) {
  switch (Result) {
  case Outcome::NoProfileGiven:
    return "compiled without a profile";
  case Outcome::NotProfiled:
    return "not in the profile that it was compiled with";
  case Outcome::Applied:
    return "laid out from its profile";
  case Outcome::AppliedStale:
    return "changed since it was profiled; blocks matched by fingerprint";
  case Outcome::AppliedRenamed:
    return "renamed since it was profiled; blocks matched by fingerprint";
  case Outcome::PoorMatch:
    return "no longer matches its profile";
  case Outcome::NotOptimized:
    return "marked optnone or naked";
  case Outcome::HasBlockSections:
    return "already uses -fbasic-block-sections";
  case Outcome::FragileAssembly:
    return "its inline assembly depends on the block order";
  case Outcome::Shuffled:
    return "given a random layout for testing";
  case Outcome::FragileUnwinding:
    return "its unwind information depends on the block order";
  }
  return "handled by a later release of the plugin";
}

uint64_t hashOrder(ArrayRef<uint64_t> BlockIds) {
  StableHash Hash;
  for (uint64_t Id : BlockIds)
    Hash.add(Id);
  return Hash.value();
}

static void writeHash(uint64_t Hash, raw_ostream &Out) {
  support::endian::write(Out, Hash, endianness::little);
}

void writeNote(const FunctionNote &Note, raw_ostream &Out) {
  bool HasProbes = hasProbes(Note.Blocks) || Note.GuideHash == GuideDeclined;
  Out << char(HasProbes ? VersionWithOrigins : PlainVersion)
      << char(Note.Result);
  writeBlob(Note.Source, Out);
  encodeULEB128(Note.ProfileName, Out);
  // This field has a fixed width, so that the link's cache can patch it in an
  // object file.
  encodeULEB128(Note.ProfileCounts, Out,
                /*PadTo=*/Note.ProfileName ? getULEB128Size(UINT64_MAX) : 0);
  encodeULEB128(Note.Order, Out);
  encodeULEB128(Note.Blocks.size(), Out);
  for (const BlockProfile &Block : Note.Blocks) {
    encodeULEB128(Block.Id, Out);
    writeHash(Block.Fingerprint, Out);
    encodeULEB128(Block.Flags, Out);
    encodeULEB128(Block.Successors.size(), Out);
    for (const Successor &Edge : Block.Successors) {
      encodeULEB128(Edge.Id, Out);
      encodeULEB128(Edge.Probability >> ProbabilityShift, Out);
    }
  }
  if (HasProbes) {
    encodeULEB128(Note.GuideHash, Out);
    writeBlob(encodeProbes(Note.Blocks), Out);
    writeBlob(encodeOrigins(Note.Origins), Out);
  }
}

static BlockProfile readBlock(const DataExtractor &Data,
                              DataExtractor::Cursor &At) {
  BlockProfile Block;
  Block.Id = Data.getULEB128(At);
  Block.Fingerprint = Data.getU64(At);
  Block.Flags = Data.getULEB128(At);
  for (uint64_t Left = Data.getULEB128(At); Left && At; --Left) {
    Successor &Edge = Block.Successors.emplace_back();
    Edge.Id = Data.getULEB128(At);
    Edge.Probability = Data.getULEB128(At) << ProbabilityShift;
  }
  return Block;
}

/// LLVM's block IDs are distinct, and have 32 bits.
static bool hasSoundIds(ArrayRef<BlockProfile> Blocks) {
  DenseSet<uint64_t> Seen;
  return all_of(Blocks, [&](const BlockProfile &Block) {
    return isUInt<32>(Block.Id) && Seen.insert(Block.Id).second &&
           all_of(Block.Successors,
                  [](const Successor &Edge) { return isUInt<32>(Edge.Id); });
  });
}

/// A note that is cut short leaves its error in \p At.
static Expected<FunctionNote> readNote(DataExtractor Data,
                                       DataExtractor::Cursor &At) {
  FunctionNote Note;
  Note.Address = Data.getU64(At);
  uint8_t Version = Data.getU8(At);
  if (At && (Version < PlainVersion || Version > VersionWithOrigins))
    return failure("version " + Twine(unsigned(Version)) +
                   " is unknown: a later Hotweave built this binary, or it is "
                   "damaged");
  Note.Result = Outcome(Data.getU8(At));
  Note.Source = Data.getBytes(At, Data.getULEB128(At));
  for (uint64_t *Hash : {&Note.ProfileName, &Note.ProfileCounts, &Note.Order})
    *Hash = Data.getULEB128(At);
  for (uint64_t Left = Data.getULEB128(At); Left && At; --Left)
    Note.Blocks.push_back(readBlock(Data, At));
  if (At && !hasSoundIds(Note.Blocks))
    return failure("damaged before offset " + Twine(At.tell()) +
                   ": a block's ID is repeated or too large");
  if (Version == PlainVersion)
    return Note;
  Note.GuideHash = Data.getULEB128(At);
  if (StringRef Bytes = Data.getBytes(At, Data.getULEB128(At)); At)
    if (Error Cause = decodeProbes(Bytes, Note.Blocks))
      return Cause;
  if (Version == VersionWithProbes)
    return Note;
  if (StringRef Bytes = Data.getBytes(At, Data.getULEB128(At)); At)
    if (Error Cause = decodeOrigins(Bytes, Note.Origins))
      return Cause;
  return Note;
}

static DataExtractor extractorOf(StringRef Notes) {
  return {Notes, /*IsLittleEndian=*/true, /*AddressSize=*/8};
}

FunctionNote PackedNote::unpack() const {
  DataExtractor::Cursor At(0);
  FunctionNote Note = cantFail(readNote(extractorOf(Bytes), At));
  cantFail(At.takeError());
  return Note;
}

FunctionProfile PackedNote::graph() const {
  FunctionProfile Function;
  Function.Blocks = unpack().Blocks;
  return Function;
}

static bool hasCode(const BlockProfile &Block) {
  // A fingerprint leaves out branches, and is 1 if nothing else is there.
  return Block.Fingerprint != 1 || !Block.Successors.empty();
}

Expected<std::vector<PackedNote>> readNotes(StringRef Section) {
  DataExtractor Data = extractorOf(Section);
  DataExtractor::Cursor At(0);
  std::vector<PackedNote> Notes;
  while (At && !Data.eof(At)) {
    uint64_t Start = At.tell();
    Expected<FunctionNote> Note = readNote(Data, At);
    if (!Note)
      return Note.takeError();
    Notes.push_back({NoteHeader(*Note), Section.slice(Start, At.tell()).str(),
                     any_of(Note->Blocks, hasCode)});
  }
  if (Error Cause = At.takeError())
    return Cause;
  return Notes;
}

} // namespace hotweave
