#include "utils/hotweave/cli/TrainingOptions.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/measure/Metric.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hotweave {

TrainingOptions::TrainingOptions(cl::SubCommand &Owner)
    : Train("train", cl::sub(Owner), cl::value_desc("command"),
            cl::desc("Record this shell command")),
      Mode("mode", cl::sub(Owner), cl::init("auto"), cl::value_desc("mode"),
           cl::desc("auto, lbr, trace, sample or exact")),
      Repeats("repeat-training", cl::sub(Owner),
              cl::desc("Train until more would add little: at most 20 runs, "
                       "none started after 10 minutes")),
      Guided("guided", cl::sub(Owner),
             cl::desc("Train twice: first for a guide, which steers inlining "
                      "and code generation")),
      MinShare("min-share", cl::sub(Owner), cl::init(DefaultMinShare),
               cl::value_desc("share"),
               cl::desc("Fail if less takes effect, as for verify")),
      Measure("measure", cl::sub(Owner), cl::value_desc("command"),
              cl::desc("Time this shell command with both builds")),
      Pattern("metric", cl::sub(Owner), cl::value_desc("regex"),
              cl::desc("Compare the number that this finds in the output of "
                       "--measure, and not its time")),
      LowerIsBetter("lower-is-better", cl::sub(Owner),
                    cl::desc("The metric is a time or a cost, not a rate")),
      Rounds("rounds", cl::sub(Owner), cl::init(15),
             cl::desc("Timed runs of each build (default: 15)")),
      Against("against", cl::sub(Owner), cl::value_desc("command"),
              cl::desc("Time this shell command too, in the same rounds")),
      Tune("tune", cl::sub(Owner),
           cl::desc("Try other allocators, huge pages and a static C++ "
                    "library, and keep what --measure shows to be faster")),
      MaxMemoryGrowth("max-memory-growth", cl::sub(Owner), cl::init(1.25),
                      cl::value_desc("ratio"),
                      cl::desc("The peak memory that --tune allows, over the "
                               "untuned program's (default: 1.25)")),
      Report("report", cl::sub(Owner), cl::value_desc("file"),
             cl::desc("Write an HTML page on what changed")),
      Json("json", cl::sub(Owner), cl::value_desc("file"),
           cl::desc("Write the summary as JSON, after a failure too")),
      Required("require", cl::sub(Owner), cl::value_desc("program"),
               cl::desc("Fail unless this program is optimised")),
      MaxEdited("max-edited", cl::sub(Owner), cl::value_desc("share"),
                cl::desc("Fail if more of a profile lies in edited functions")),
      MaxGrowth("max-growth", cl::sub(Owner), cl::value_desc("ratio"),
                cl::desc("Fail if a stripped program is larger than this, "
                         "over the plain build")),
      MinSpeedUp(
          "min-speedup", cl::sub(Owner), cl::value_desc("ratio"),
          cl::desc("Fail if --measure shows less, over the plain build")) {}

Gates TrainingOptions::gates() const {
  auto IfGiven = [](const auto &Option) {
    return Option.getNumOccurrences() ? std::optional<double>(Option.getValue())
                                      : std::nullopt;
  };
  return {Words(Required.begin(), Required.end()), IfGiven(MaxEdited),
          IfGiven(MaxGrowth), IfGiven(MinSpeedUp)};
}

static Error checkRatio(const cl::opt<double> &Option) {
  if (!Option.getNumOccurrences() ||
      (Option > 0 && std::isfinite(Option.getValue())))
    return Error::success();
  return failure("--" + Option.ArgStr + " takes a ratio, such as 1.1");
}

Error TrainingOptions::check() const {
  if (!trains() && Mode.getNumOccurrences())
    return failure("--mode needs --train");
  if (!trains() && Repeats)
    return failure("--repeat-training needs --train");
  if (!is_contained({"auto", "lbr", "trace", "sample", "exact"}, Mode))
    return failure("--mode takes auto, lbr, trace, sample or exact");
  if (Rounds < MinRounds || Rounds > MaxRounds)
    return failure(formatv("--rounds takes {0} to {1}", MinRounds, MaxRounds));
  if (Report.getNumOccurrences() && (Report.empty() || Report == "-"))
    return failure("--report takes a file's name");
  if (Json.getNumOccurrences() && (Json.empty() || Json == "-"))
    return failure("--json takes a file's name");
  if (Against.getNumOccurrences() && (Against.empty() || !measures()))
    return failure("--against takes a command, and needs --measure");
  if (MinSpeedUp.getNumOccurrences() && !measures())
    return failure("--min-speedup needs --measure");
  if (Error Cause = joinErrors(checkRatio(MaxGrowth), checkRatio(MinSpeedUp)))
    return Cause;
  if (Tune && !measures())
    return failure("--tune needs --measure");
  if (MaxMemoryGrowth.getNumOccurrences() && !Tune)
    return failure("--max-memory-growth needs --tune");
  if (Error Cause = checkRatio(MaxMemoryGrowth))
    return Cause;
  if (!Pattern.getNumOccurrences())
    return LowerIsBetter ? failure("--lower-is-better needs --metric")
                         : Error::success();
  if (!measures())
    return failure("--metric needs --measure");
  return Metric::compile(Pattern).takeError();
}

PipelineRequest TrainingOptions::request(bool OnlyPrepares) const {
  PipelineRequest Request;
  Request.Training = {Train, Mode, Repeats};
  Request.Measuring = {Measure, Rounds, Pattern, LowerIsBetter, Against};
  Request.ReportPath = Report;
  Request.JsonPath = Json;
  Request.Bounds = gates();
  Request.RecordsGuides = Guided;
  Request.Tunes = Tune;
  Request.MostMemoryGrowth = MaxMemoryGrowth;
  Request.OnlyPrepares = OnlyPrepares;
  Request.MinShare = MinShare;
  return Request;
}

} // namespace hotweave
