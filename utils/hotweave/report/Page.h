// Writes the report: one HTML page on a program, or on all those of a project.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_REPORT_PAGE_H
#define HOTWEAVE_UTILS_HOTWEAVE_REPORT_PAGE_H

#include "utils/hotweave/measure/Interval.h"
#include "utils/hotweave/report/Comparison.h"

namespace hotweave {

struct ReportedProgram {
  /// What the page, and links into it, call the program.
  std::string Name;
  /// Without a profile, the page lists the program but shows no functions.
  ReportInputs Inputs;
  /// The build whose size the optimised one is compared with, if there is one.
  /// It differs from Inputs.BaselinePath when a guide was used, since the
  /// profile is then a recording of the guided build.
  std::string PlainPath;
  /// What became of the program, in a few words.
  std::string Result;
};

struct MeasuredSpeed {
  /// The optimised build's speed over the plain build's.
  Interval Gain;
  unsigned Rounds = 0;
};

/// Replaces \p Path atomically. The page opens on the first of \p Programs that
/// has a profile. Only one program at a time is held in memory.
llvm::Error writePage(llvm::StringRef Path,
                      llvm::ArrayRef<ReportedProgram> Programs,
                      std::optional<MeasuredSpeed> Speed);

/// Whether \p Path holds a report, of this release or an earlier one.
bool isPage(llvm::StringRef Path);

} // namespace hotweave

#endif
