// Fuzzes the reader of unbound recordings, down to the records that it makes. A
// blind change would die at the checksum, so each input is also tried as the
// lines between a header and a right checksum.

#include "profile/formats/unbound/Unbound.h"
#include "test/fuzz/Harness.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CRC.h"

using namespace llvm;
using namespace hotweave;
using fuzz::require;

static std::string enclose(StringRef Body) {
  uint32_t Checksum = 0;
  for (StringRef Line : split(Body, '\n'))
    Checksum = crc32(Checksum, arrayRefFromStringRef(Line.rtrim()));
  return ("hotweave-unbound 1\n" + Body + "\nend " +
          utohexstr(Checksum, /*LowerCase=*/true, 8) + "\n")
      .str();
}

static std::optional<UnboundProfile> decode(StringRef Text) {
  fuzz::TextInput Input(Text);
  return expectedToOptional(readUnbound(Input.Lines));
}

/// Times are left out, since the writer rounds them to millionths of their sum.
static std::string encodeCounts(UnboundProfile Recorded) {
  for (RecordedFile &Ran : Recorded.Files)
    Ran.Time = 0;
  std::string Text;
  raw_string_ostream Out(Text);
  writeUnbound(Recorded, Out);
  return Text;
}

static void checkFile(StringRef Text) {
  looksLikeUnbound(Text);
  std::optional<UnboundProfile> Recorded = decode(Text);
  if (!Recorded)
    return;
  std::string Written;
  raw_string_ostream Out(Written);
  writeUnbound(*Recorded, Out);
  std::optional<UnboundProfile> Again = decode(Written);
  require(Again && encodeCounts(*Again) == encodeCounts(*Recorded),
          "this recording reads back:\n" + Written);

  for (const TimeShare &Each : timeByPath(*Recorded))
    require(Each.Share > 0 && Each.Share <= 1.000001, "a share is a fraction");
  if (whyNotRecorded(*Recorded, fuzz::program()))
    return;
  RawProfile Raw;
  if (!errorToBool(symbolize(*Recorded, fuzz::program(), Raw).takeError()))
    fuzz::checkedFdata(Raw);
}

extern "C" int LLVMFuzzerTestOneInput(const char *Data, size_t Size) {
  checkFile({Data, Size});
  checkFile(enclose({Data, Size}));
  return 0;
}
