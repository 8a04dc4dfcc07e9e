// Fuzzes the `.hwp` reader. A blind change would die at the checksum, so each
// input is also tried as the body of a file with a right length and checksum.

#include "profile/ProfileSum.h"
#include "profile/formats/hwp/Encoding.h"
#include "profile/formats/hwp/Hwp.h"
#include "test/fuzz/Harness.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace hotweave;
using fuzz::require;

static std::string enclose(StringRef Body) {
  std::string Bytes = hwp::Magic.str();
  raw_string_ostream Out(Bytes);
  encodeULEB128(hwp::Version, Out);
  encodeULEB128(Body.size(), Out);
  Out << Body;
  support::endian::write(Out, xxh3_64bits(Bytes), endianness::little);
  return Bytes;
}

static std::optional<Profile> decode(StringRef Bytes) {
  // ASan spends its time on mapping the default limit's 256 MiB.
  HwpLimits Limits;
  Limits.NameTableBytes = 1 << 20;
  auto Reader = expectedToOptional(HwpReader::open(
      MemoryBuffer::getMemBuffer(Bytes, "input", false), Limits));
  if (!Reader)
    return std::nullopt;
  HwpReader &File = **Reader;
  for (auto [Position, Entry] : enumerate(File.index())) {
    require(is_contained(File.find(Entry.Name.Name), Position),
            "the index finds each function");
    consumeError(File.read(Position).takeError());
  }
  return expectedToOptional(File.readAll());
}

static std::string encode(const Profile &Bound) {
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  writeHwp(Bound, Out);
  return Bytes;
}

static void checkReadsBack(const Profile &Bound) {
  std::string Bytes = encode(Bound);
  std::optional<Profile> Again = decode(Bytes);
  require(Again && encode(*Again) == Bytes, "a written profile reads back");
}

static void checkFile(StringRef Bytes) {
  std::optional<Profile> Bound = decode(Bytes);
  if (!Bound)
    return;
  checkReadsBack(*Bound);
  ProfileMerger Merger;
  Merger.add(*Bound);
  Merger.add(*Bound, 3);
  checkReadsBack(Merger.finish().Sum);
}

extern "C" int LLVMFuzzerTestOneInput(const char *Data, size_t Size) {
  checkFile({Data, Size});
  checkFile(enclose({Data, Size}));
  return 0;
}
