// The table that says what became of each program of a build.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_SUMMARY_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_SUMMARY_H

#include "utils/hotweave/project/BuiltProgram.h"
#include "llvm/Support/raw_ostream.h"
#include <optional>
#include <string>

namespace hotweave {

struct SummaryRow {
  std::string Program, Result;
  /// Its share of what the training recorded.
  std::optional<double> Recorded;
  /// Shares of its profile, as `hotweave verify` gives them.
  std::optional<double> Applied, Stale;
  /// Whether the row may give way to a count, among many of its kind.
  bool IsIdle = false;
};

/// Adds to \p Row what became of \p Followed in \p Program. Fails if less than
/// \p MinShare took effect.
llvm::Error verifyInto(SummaryRow &Row, const BuiltProgram &Program,
                       const ProfileFiles &Followed, double MinShare);

void printSummary(std::vector<SummaryRow> Rows, llvm::raw_ostream &Out);

} // namespace hotweave

#endif
