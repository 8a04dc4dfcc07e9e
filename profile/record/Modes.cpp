#include "profile/record/Modes.h"
#include "profile/binding/BlockMap.h"
#include "profile/support/Failure.h"
#include "profile/support/Messages.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hotweave {

/// In the order of RecordingMode.
static constexpr StringLiteral Names[] = {"auto", "lbr", "trace", "sample",
                                          "exact"};

StringRef modeName(RecordingMode Mode) {
  return Names[static_cast<size_t>(Mode)];
}

Expected<RecordingMode> parseMode(StringRef Name) {
  const StringLiteral *Found = find(Names, Name);
  if (Found == std::end(Names))
    return failure("unknown mode '" + Name + "'; the modes are " +
                   join(ArrayRef(Names), ", "));
  return static_cast<RecordingMode>(Found - Names);
}

static constexpr const char *CountingAdvice =
    "; --mode exact needs no perf events, only a counting build from 'hotweave "
    "flags --count'";

static Error checkMode(RecordingMode Mode, const Workload &Work) {
  switch (Mode) {
  case RecordingMode::Lbr:
    return checkBranchStacks();
  case RecordingMode::Trace:
    return checkTracing(Work);
  case RecordingMode::Sample:
    return checkSampling();
  default:
    return Error::success();
  }
}

Error checkBranchRecording() {
  Error NoTrace = checkTracing(Workload({"true"}));
  if (!NoTrace || errorToBool(checkBranchStacks()))
    return NoTrace;
  consumeError(std::move(NoTrace));
  return Error::success();
}

static Expected<Recording> run(RecordingMode Mode, Workload &Work,
                               BinaryList Files,
                               const RecorderSettings &Settings) {
  switch (Mode) {
  case RecordingMode::Lbr:
    return recordBranchStacks(Work, Files, Settings.Frequency);
  case RecordingMode::Trace:
    return recordTrace(Work, Files, Settings.Trace);
  case RecordingMode::Sample:
    return recordSamples(Work, Files, Settings.Frequency);
  default:
    return recordExact(Work, Files);
  }
}

static Expected<Recording> recordInBestMode(Workload &Work, BinaryList Files,
                                            const RecorderSettings &Settings) {
  std::vector<std::string> Obstacles;
  auto NoteObstacle = [&](Error Cause) {
    std::string Text = toString(std::move(Cause));
    if (!is_contained(Obstacles, Text))
      Obstacles.push_back(std::move(Text));
  };
  for (RecordingMode Mode :
       {RecordingMode::Lbr, RecordingMode::Trace, RecordingMode::Sample}) {
    if (Error Cause = checkMode(Mode, Work)) {
      NoteObstacle(std::move(Cause));
      continue;
    }
    reportNote("recording with --mode " + modeName(Mode) + ": " +
               (Obstacles.empty() ? "this machine has hardware branch records"
                                  : join(Obstacles, ", and ")));
    Expected<Recording> Result = run(Mode, Work, Files, Settings);
    // A command must not run twice.
    if (Result || Work.hasStarted() || Work.isInterrupted() ||
        Work.isAbandoned())
      return Result;
    NoteObstacle(Result.takeError());
  }
  return failure(
      "--mode auto cannot record here: " + join(Obstacles, ", and ") +
      (Work.isAttached() ? "" : CountingAdvice) + "; see 'hotweave doctor'");
}

/// Without perf events only exact counts are left, and they need a command.
static StringRef adviceAfter(RecordingMode Failed, const Workload &Work) {
  if (errorToBool(checkPerfEvents()))
    return Work.isAttached() ? "" : CountingAdvice;
  if (Failed == RecordingMode::Lbr)
    return "; use --mode trace, exact or sample";
  if (Failed == RecordingMode::Trace)
    return Work.Cgroup.empty() ? "; use --mode lbr, exact or sample" : "";
  return "; use --mode trace or exact";
}

Expected<Recording> recordInMode(Workload &Work, BinaryList Files,
                                 const RecorderSettings &Settings) {
  RecordingMode Mode = Settings.Mode;
  if (Mode == RecordingMode::Auto && !Work.isAttached() && !Files.empty() &&
      all_of(make_pointee_range(Files), isCountingBuild))
    Mode = RecordingMode::Exact;
  if (Mode == RecordingMode::Auto)
    return recordInBestMode(Work, Files, Settings);
  if (Error Cause = checkMode(Mode, Work))
    return failure(toString(std::move(Cause)) + adviceAfter(Mode, Work));
  return run(Mode, Work, Files, Settings);
}

} // namespace hotweave
