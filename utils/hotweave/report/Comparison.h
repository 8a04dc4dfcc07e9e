// All that a report says: a profile's functions before and after the relink.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_REPORT_COMPARISON_H
#define HOTWEAVE_UTILS_HOTWEAVE_REPORT_COMPARISON_H

#include "utils/hotweave/report/Arrangement.h"

namespace hotweave {

struct ReportInputs {
  std::string ProfilePath;
  /// Either may be empty, and a model then stands in.
  std::string BaselinePath, OptimizedPath;
};

struct Comparison {
  std::string ProfilePath;
  const Profile &Bound;
  std::vector<Subject> Subjects;
  /// One for each subject; empty without an optimised binary.
  std::vector<Verdict> Verdicts;
  Arrangement Before, After;
};

/// The result points into \p Bound, the profile that \p Inputs names.
llvm::Expected<Comparison> compareBuilds(const Profile &Bound,
                                         const ReportInputs &Inputs);

} // namespace hotweave

#endif
