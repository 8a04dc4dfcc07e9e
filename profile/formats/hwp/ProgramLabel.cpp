#include "profile/formats/hwp/ProgramLabel.h"
#include "profile/formats/hwp/Encoding.h"
#include "profile/support/CacheFiles.h"
#include "profile/support/Cursor.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace hotweave {

static constexpr uint64_t ProgramTag = 1040;

static StringRef bodyOf(StringRef File) {
  Cursor In(File);
  if (In.bytes(hwp::Magic.size()) != hwp::Magic || In.number() != hwp::Version)
    return "";
  return In.blob();
}

StringRef programLabelIn(StringRef File) {
  for (Cursor Sections(bodyOf(File)); !Sections.atEnd();) {
    uint64_t Tag = Sections.number();
    StringRef Contents = Sections.blob();
    if (Tag == ProgramTag)
      return Contents;
  }
  return "";
}

std::string withProgramLabel(StringRef File, StringRef Label) {
  std::string Body = bodyOf(File).str(), Labelled = hwp::Magic.str();
  raw_string_ostream Sections(Body), Out(Labelled);
  encodeULEB128(ProgramTag, Sections);
  writeBlob(Label, Sections);
  encodeULEB128(hwp::Version, Out);
  writeBlob(Body, Out);
  support::endian::write(Out, xxh3_64bits(Labelled), endianness::little);
  return Labelled;
}

} // namespace hotweave
