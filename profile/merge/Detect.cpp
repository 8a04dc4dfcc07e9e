// fdata and YAML are recognised here. The other readers know their own format.

#include "profile/merge/Detect.h"
#include "profile/formats/Fdata.h"
#include "profile/formats/hwp/Hwp.h"
#include "profile/formats/perf/Perf.h"
#include "profile/formats/unbound/Unbound.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace hotweave {

static bool looksLikeYaml(StringRef Start) {
  Start.consume_front(ByteOrderMark);
  while ((Start = Start.ltrim()).starts_with("#"))
    Start = Start.split('\n').second;
  for (StringRef Opening : {"---", "%YAML", "{", "header:", "functions:"})
    if (Start.starts_with(Opening))
      return true;
  return false;
}

/// True also of a first line that is cut off.
static bool looksLikeFdata(StringRef Start) {
  Start.consume_front(ByteOrderMark);
  auto [Word, Rest] = getToken(
      Start.ltrim("\r\n").take_until([](char C) { return C == '\n'; }));
  if (Word == "no_lbr" || Word == "boltedcollection")
    return true;
  // perf pads its first column, which may be as small a number as a kind.
  return Word.size() == 1 && Word[0] >= '0' && Word[0] <= '5' &&
         !Start.starts_with(" ") && !Rest.contains("PERF_RECORD_");
}

/// For a damaged first line, whose remains may look like another format's.
static bool holdsFdataRecord(StringRef Start) {
  std::unique_ptr<InputStream> In = InputStream::fromMemory("", Start);
  DamageLog Ignored("", 0);
  LineReader Lines(*In, Ignored);
  RawProfile Records;
  consumeError(readFdata(Lines, Records).takeError());
  return !Records.empty();
}

Format detectFormat(StringRef Start) {
  if (looksLikeHwp(Start))
    return Format::Hwp;
  if (looksLikeUnbound(Start))
    return Format::Unbound;
  if (looksLikeYaml(Start))
    return Format::Yaml;
  if (looksLikeFdata(Start))
    return Format::Fdata;
  if (looksLikePerfData(Start))
    return Format::PerfData;
  if (holdsFdataRecord(Start))
    return Format::Fdata;
  if (Start.contains("profile-version:"))
    return Format::Yaml;
  if (looksLikePreAggregated(Start))
    return Format::PreAggregated;
  if (looksLikePerfScript(Start))
    return Format::PerfScript;
  return Format::Fdata;
}

StringRef explainForeignFile(StringRef Start) {
  constexpr StringLiteral Utf16 = "the file is UTF-16; save it as UTF-8";
  constexpr StringLiteral Packed =
      "only one layer of gzip or zstd is read; decompress the file first";
  return StringSwitch<StringRef>(Start)
      .StartsWith("\177ELF", "this is an ELF file, not a profile")
      .StartsWith("\xff\xfe", Utf16)
      .StartsWith("\xfe\xff", Utf16)
      .StartsWith("\3757zXZ", Packed)
      .StartsWith("BZh", Packed)
      .StartsWith("PK\3\4", Packed)
      .StartsWith("\x1f\x8b", Packed)
      .StartsWith("\x28\xb5\x2f\xfd", Packed)
      .StartsWith("symbols\n", "a list of symbols holds no counts")
      .Default("");
}

StringRef formatName(Format Kind) {
  switch (Kind) {
  case Format::Fdata:
    return "fdata";
  case Format::Yaml:
    return "YAML";
  case Format::Hwp:
    return ".hwp";
  case Format::Unbound:
    return "an unbound recording";
  case Format::PreAggregated:
    return "pre-aggregated text";
  case Format::PerfScript:
    return "perf script text";
  case Format::LlvmSample:
    return "an LLVM sample profile";
  case Format::PerfData:
    return "perf.data";
  }
  llvm_unreachable("every format has a name");
}

} // namespace hotweave
