#include "utils/hotweave/pipeline/RunSummary.h"
#include "profile/record/Quality.h"
#include "profile/support/Failure.h"
#include "profile/support/OutputFile.h"
#include "utils/hotweave/link/OutputChecks.h"
#include "utils/hotweave/pipeline/ProgramTuning.h"
#include "utils/hotweave/pipeline/SummaryTable.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace hotweave {

/// The first key of the file. Its value is the version of the format.
static constexpr StringLiteral VersionKey = "hotweave_summary";

/// A stream, such as /dev/stdout, is only ever added to.
static bool isReplaceable(const std::string &Path) {
  return sys::fs::is_regular_file(Path) && !fileReplacedBy(Path).empty();
}

Error RunSummary::discardEarlier(const std::string &Path) {
  if (!isReplaceable(Path))
    return Error::success();
  auto Earlier = MemoryBuffer::getFile(Path);
  StringRef Text = Earlier ? (*Earlier)->getBuffer() : "";
  if (!Text.ltrim("{\" \r\n").starts_with(VersionKey))
    return Error::success();
  return removeFile(fileReplacedBy(Path));
}

Error RunSummary::checkPlace() const {
  const std::string &Path = Request.JsonPath;
  NamedFile File{"the summary", Path};
  if (Error Cause = checkPlaceFor(File, Programs.workFolder()))
    return Cause;
  if (Error Cause =
          checkDistinct({File, {"the report", Request.ReportPath}}, {}))
    return Cause;
  if (StringRef(Path).ends_with(".hwp"))
    return failure("the summary cannot have a profile's name, " + Path);
  uint64_t Size = 0;
  if (isReplaceable(Path) && !sys::fs::file_size(Path, Size) && Size != 0)
    return failure("the summary would replace " + Path +
                   ", which is not an earlier summary");
  return Error::success();
}

Error RunSummary::begin() const {
  return Request.JsonPath.empty() ? Error::success() : checkPlace();
}

void RunSummary::noteSizes(std::optional<ProgramSize> Program::*Build) {
  for (Program *Each : Programs.programs())
    if (!Each->Links.empty())
      Each->*Build = ProgramSize::of(Each->Links.front().Binary);
}

Error RunSummary::checkGates() const {
  return Request.Bounds.check(Programs.listedPrograms(), Speed);
}

static json::Value sharesOf(const std::optional<std::array<Total, 3>> &Totals) {
  if (!Totals)
    return nullptr;
  json::Object Shares;
  for (auto [Name, Sum] : zip_equal(StatusNames, *Totals))
    Shares[Name] = Sum.Share;
  return Shares;
}

/// Of the recording that the program follows.
static json::Value recordingOf(const Program &Each) {
  if (!Each.isOptimized())
    return nullptr;
  bool HasProfile = sys::fs::exists(Each.Files.Profile);
  std::optional<Profile> Bound = expectedToStdOptional(
      readBoundProfile(HasProfile ? Each.Files.Profile : Each.Files.Guide));
  if (!Bound)
    return nullptr;
  Quality Judged = judgeProfile(*Bound);
  return json::Object{
      {"new", Each.IsTrained},
      {"build_ids", json::Array(map_range(Bound->BuildIds, jsonText))},
      {"coverage", Judged.Coverage},
      {"halves_agreement", Judged.Agreement},
      {"independent_bursts", Judged.Bursts},
      {"recording_longer_would_help", Judged.wouldGainFromMore()}};
}

static json::Value sizeOf(const Program &Each) {
  if (!Each.Size)
    return nullptr;
  return json::Object{
      {"unstripped", Each.Size->Unstripped},
      {"stripped", Each.Size->Stripped},
      {"plain_stripped",
       Each.PlainSize ? json::Value(Each.PlainSize->Stripped) : nullptr},
      {"growth", Each.growth()}};
}

static json::Value jsonOf(const Program &Each) {
  bool HasLayout = sys::fs::exists(Each.Files.Profile);
  return json::Object{
      {"name", jsonText(Each.Title)},
      {"optimized", Each.isOptimized() && Each.Totals && !Each.FailedToVerify},
      {"guided", Each.isOptimized() && Each.hasGuide()},
      {"result", jsonText(describeResult(Each))},
      {"recorded_share", Each.RecordedShare},
      {"profile", HasLayout ? sharesOf(Each.Totals) : nullptr},
      {"guide", sharesOf(Each.GuideTotals)},
      {"edited_share", Each.EditedShare},
      {"record_again", needsNewRecording(Each)},
      {"recording", recordingOf(Each)},
      {"tuning", tuningJson(Each)},
      {"size", sizeOf(Each)}};
}

static json::Value jsonOf(const std::optional<Interval> &Gain,
                          unsigned Rounds) {
  if (!Gain)
    return nullptr;
  return json::Object{{"median", Gain->Median},
                      {"low", Gain->Low},
                      {"high", Gain->High},
                      {"rounds", Rounds}};
}

void RunSummary::write(const Words &Failures, raw_ostream &Out) const {
  json::OStream Json(Out, /*IndentSize=*/2);
  Json.object([&] {
    Json.attribute(VersionKey, 1);
    Json.attribute("passed", Failures.empty());
    Json.attribute("failures", json::Array(map_range(Failures, jsonText)));
    Json.attributeObject("settings", [&] {
      for (auto [Name, Value] : Programs.Remembered.all())
        Json.attribute(Name, Value);
    });
    Json.attribute("speed", jsonOf(Speed, Request.Measuring.Rounds));
    Json.attribute("against", jsonOf(SpeedOverRival, Request.Measuring.Rounds));
    Json.attribute("speed_of_remedies",
                   jsonOf(SpeedOfRemedies, Request.Measuring.Rounds));
    Json.attributeArray("programs", [&] {
      for (const Program *Each : Programs.listedPrograms())
        Json.value(jsonOf(*Each));
    });
    Json.attributeArray("recordings", [&] { Programs.listRecordings(Json); });
  });
  Out << '\n';
}

Error RunSummary::finish(Error Outcome) const {
  if (Request.JsonPath.empty())
    return Outcome;
  Words Failures;
  visitErrors(Outcome, [&](const ErrorInfoBase &Cause) {
    Failures.push_back(Cause.message());
  });
  // The build or the training may have made a file of that name by now.
  Error Cause = checkPlace();
  if (!Cause)
    Cause = writeOutput(Request.JsonPath, [&](raw_ostream &Out) {
      write(Failures, Out);
      return Error::success();
    });
  return joinErrors(std::move(Outcome), std::move(Cause));
}

} // namespace hotweave
