// The reporting step: one page on all the programs that were optimised.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_PROGRAMREPORT_H
#define HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_PROGRAMREPORT_H

#include "utils/hotweave/pipeline/Maker.h"
#include "utils/hotweave/pipeline/Pipeline.h"
#include "utils/hotweave/report/Page.h"

namespace hotweave {

/// If no report was asked for, checkPlace() and keepPlainBuild() do nothing.
class ProgramReport {
public:
  ProgramReport(const PipelineRequest &Request, Maker &Programs)
      : Request(Request), Programs(Programs) {}

  /// Fails if the page cannot be written, or would replace a file that is not
  /// an earlier report. Nobody can list all that a build or a training reads,
  /// so any other file may be an input.
  llvm::Error checkPlace() const;
  /// Copies the programs while the plain build is in place.
  llvm::Error keepPlainBuild();
  void setSpeed(const Interval &Gain) {
    Speed = MeasuredSpeed{Gain, Request.Measuring.Rounds};
  }
  /// Needs the optimised build in place, and verified.
  llvm::Error write();

private:
  ReportedProgram describe(const Program &Each) const;
  std::string plainFolder() const { return Programs.workFolder() + "/report"; }

  const PipelineRequest &Request;
  Maker &Programs;
  /// By the programs' titles.
  std::map<std::string, std::string> PlainCopies;
  std::optional<MeasuredSpeed> Speed;
};

} // namespace hotweave

#endif
