// What a run came to: the programs' sizes and speed, the gates on them, and the
// file that `--json` writes. docs/reference/releases.md describes that
// file.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_RUNSUMMARY_H
#define HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_RUNSUMMARY_H

#include "utils/hotweave/pipeline/Maker.h"
#include "utils/hotweave/pipeline/Pipeline.h"

namespace hotweave {

class RunSummary {
public:
  RunSummary(const PipelineRequest &Request, Maker &Programs)
      : Request(Request), Programs(Programs) {}

  /// Removes \p Path if it is an earlier run's summary, so that nobody takes it
  /// for that of a run which was refused or killed.
  static llvm::Error discardEarlier(const std::string &Path);

  /// Fails if the JSON cannot be written, or would replace another file.
  llvm::Error begin() const;
  /// Call this while the build is in place.
  void noteSizes(std::optional<ProgramSize> Program::*Build);
  llvm::Error checkGates() const;
  /// Writes the JSON, if it was asked for, whether or not the run has failed.
  /// Passes \p Outcome on.
  llvm::Error finish(llvm::Error Outcome) const;

  /// Over the baseline's, and over that of --against.
  std::optional<Interval> Speed, SpeedOverRival;
  /// Over that of the same build without them.
  std::optional<Interval> SpeedOfRemedies;

private:
  llvm::Error checkPlace() const;
  void write(const Words &Failures, llvm::raw_ostream &Out) const;

  const PipelineRequest &Request;
  Maker &Programs;
};

} // namespace hotweave

#endif
