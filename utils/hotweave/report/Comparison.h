// The facts in a report on one program: its profiled functions before and after
// the relink.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_REPORT_COMPARISON_H
#define HOTWEAVE_UTILS_HOTWEAVE_REPORT_COMPARISON_H

#include "utils/hotweave/report/Arrangement.h"

namespace hotweave {

struct ReportInputs {
  std::string ProfilePath;
  /// If either is empty, that build is modelled from the profile.
  std::string BaselinePath, OptimizedPath;
  /// The sum of profiles that the optimised binary was compiled with, if that
  /// holds other programs' profiles too.
  std::string SumPath;
  /// Whether these are Hotweave's own files, whose paths mean nothing to a
  /// reader. The page then leaves the paths out.
  bool AreWorkFiles = false;
};

struct Comparison {
  ReportInputs Inputs;
  const Profile &Bound;
  std::vector<Subject> Subjects;
  /// One for each subject; empty without an optimised binary.
  std::vector<Verdict> Verdicts;
  Arrangement Before, After;
};

/// \p Bound is the profile that \p Inputs names. It must outlive the result.
llvm::Expected<Comparison> compareBuilds(const Profile &Bound,
                                         const ReportInputs &Inputs);

} // namespace hotweave

#endif
