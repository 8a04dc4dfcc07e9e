// Asks each reader whether the format is its own, the surest tests first.

#include "profile/merge/Detect.h"
#include "profile/formats/Fdata.h"
#include "profile/formats/hwp/Hwp.h"
#include "profile/formats/perf/Perf.h"
#include "profile/formats/unbound/Unbound.h"
#include "llvm/ADT/StringExtras.h"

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

/// Looks past the first line, which may be so damaged that it resembles another
/// format.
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
