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
      Report("report", cl::sub(Owner), cl::value_desc("file"),
             cl::desc("Write an HTML page on what changed")) {}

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
  Request.Measuring = {Measure, Rounds, Pattern, LowerIsBetter};
  Request.ReportPath = Report;
  Request.RecordsGuides = Guided;
  Request.OnlyPrepares = OnlyPrepares;
  Request.MinShare = MinShare;
  return Request;
}

} // namespace hotweave
