// Fuzzes the reader of the notes that the plugin leaves in a binary. A note may
// disagree with the code in any way, so each is also bound to a real function.

#include "profile/ProfileSum.h"
#include "profile/binding/BoundFunction.h"
#include "profile/formats/hwp/Hwp.h"
#include "test/fuzz/Harness.h"
#include "llvm/Support/EndianStream.h"

using namespace llvm;
using namespace hotweave;
using fuzz::require;

static std::string encode(ArrayRef<PackedNote> Notes) {
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  for (const PackedNote &Note : Notes) {
    support::endian::write(Out, Note.Address, endianness::little);
    writeNote(Note.unpack(), Out);
  }
  return Bytes;
}

/// Counts every branch between the instructions of `work` in program.s.
static FunctionProfile bindToWork(const PackedNote &Note) {
  static auto Decoder = ExitOnError()(Disassembler::create(fuzz::program()));
  constexpr uint64_t Instructions[] = {0x1010, 0x1012, 0x1014, 0x1016,
                                       0x1017, 0x1019, 0x101b};
  PlacedFunction Work{Instructions[0], fuzz::program().symbolsAt(0x1010)};
  Work.Blocks = {{0, 0x1010, 4}, {1, 0x1014, 3}, {5, 0x1017, 0},
                 {2, 0x1017, 2}, {3, 0x1019, 2}, {4, 0x101b, 3}};
  Work.EntryPartBlocks = Work.Blocks.size();
  Work.IsMapped = true;
  Work.Note = Note;
  BoundFunction Bound(Work, *Decoder, {{"work"}});
  for (uint64_t From : Instructions) {
    Bound.addSamples(From, 1);
    Bound.addCall(From, {"work"}, 1);
    for (uint64_t To : Instructions)
      Bound.addBranch(From, To, 1);
  }
  return std::move(Bound.Counts);
}

static void checkBinds(const PackedNote &Note) {
  Profile Bound{{}, {}, {bindToWork(Note)}};
  canonicalize(Bound);
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  writeHwp(Bound, Out);
  auto Reader = expectedToOptional(
      HwpReader::open(MemoryBuffer::getMemBuffer(Bytes, "bound", false)));
  require(Reader && !errorToBool((*Reader)->readAll().takeError()),
          "a profile that is bound to a note reads back");
}

extern "C" int LLVMFuzzerTestOneInput(const char *Data, size_t Size) {
  auto Notes = expectedToOptional(readNotes({Data, Size}));
  if (!Notes)
    return 0;
  std::string Written = encode(*Notes);
  auto Again = expectedToOptional(readNotes(Written));
  require(Again && encode(*Again) == Written, "written notes read back");
  // BlockMap ignores a note without code.
  if (!Notes->empty() && Notes->front().HasCode)
    checkBinds(Notes->front());
  return 0;
}
