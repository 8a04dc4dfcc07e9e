// Where a profile's blocks lie in one build of a program, and what that costs.

#ifndef HOTWEAVE_UTILS_REPORT_ARRANGEMENT_H
#define HOTWEAVE_UTILS_REPORT_ARRANGEMENT_H

#include "layout/planning/Footprint.h"
#include "layout/planning/Planner.h"
#include "utils/relink/Verification.h"

namespace hotweave {

/// A function of the profile, with the layout that the profile asks for.
struct Subject {
  const FunctionProfile *Function;
  double Share;
  FlowGraph Flow;
  Plan Planned;
};

/// The functions with counts, hottest first.
std::vector<Subject> subjectsOf(const Profile &Bound);

struct Arrangement {
  /// One for each subject.
  std::vector<Plan> Layouts;
  std::vector<double> Taken;
  /// The bytes of the parts that hold those functions' entries.
  uint64_t HotBytes = 0;
  Footprint Fetches;
  /// The program's code.
  uint64_t Begin = 0, End = 0;
  /// The binary that was read; empty if this is a model.
  std::string Source;
};

/// Reads a binary. A function that has changed since it was profiled stands in
/// its real place with the profile's blocks; one that is missing is left out.
llvm::Expected<Arrangement> arrangementIn(const Binary &File,
                                          llvm::ArrayRef<Subject> Subjects,
                                          llvm::ArrayRef<Verdict> Verdicts);

/// The compiler's block order, with the functions by source file and name,
/// spread evenly over at least \p TextBytes.
Arrangement modelBaseline(llvm::ArrayRef<Subject> Subjects, uint64_t TextBytes);

/// The planned layouts in the planned order, in at least \p TextBytes.
Arrangement modelOptimized(const Profile &Bound,
                           llvm::ArrayRef<Subject> Subjects,
                           uint64_t TextBytes);

} // namespace hotweave

#endif
