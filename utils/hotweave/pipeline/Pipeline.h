// The steps of an optimisation, which `optimize`, `build` and `cargo` share.
// CMake's functions and the bootstrap reach them through `optimize`.
//
// Pipeline.cpp has the steps in order. They leave one question to a Maker: how
// to make the programs with given profiles.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_PIPELINE_H
#define HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_PIPELINE_H

#include "utils/hotweave/measure/Measure.h"
#include "utils/hotweave/pipeline/Gates.h"
#include "utils/hotweave/train/Training.h"
#include "utils/hotweave/verify/Verification.h"

namespace hotweave {

class Maker;

/// What the user asked for.
struct PipelineRequest {
  /// Without a command, existing profiles are used.
  TrainingSettings Training;
  /// Files and folders of recordings of earlier releases, in place of a
  /// training.
  Words Recordings;
  /// Without a command, nothing is measured.
  MeasureSettings Measuring;
  /// Without a path, no report is written.
  std::string ReportPath;
  /// The same for the summary.
  std::string JsonPath;
  Gates Bounds;
  bool KeepsSymbols = false;
  bool RecordsGuides = false;
  bool Tunes = false;
  /// The bound on a tuned program's peak memory, over the untuned one's.
  double MostMemoryGrowth = 0;
  /// Stop at programs that can be recorded elsewhere.
  bool OnlyPrepares = false;
  double MinShare = DefaultMinShare;

  bool trains() const { return !Training.Command.empty(); }
  bool usesRecordings() const { return !Recordings.empty(); }
  bool measures() const { return !Measuring.Command.empty(); }
  bool reports() const { return !ReportPath.empty(); }
};

llvm::Error runPipeline(const PipelineRequest &Request, Maker &Programs);

} // namespace hotweave

#endif
