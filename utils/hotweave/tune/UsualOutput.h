// What the measured command prints with the untuned program.
//
// A benchmark prints times and rates among its results. So a word may differ if
// it holds a digit, and either varies between untuned runs or is in a line that
// has the metric. A short duration is often rounded to the same figure in all
// of a few runs, so once one duration has varied, every duration may. Every
// other word must be the same.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_TUNE_USUALOUTPUT_H
#define HOTWEAVE_UTILS_HOTWEAVE_TUNE_USUALOUTPUT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/Error.h"

namespace hotweave {

class UsualOutput {
public:
  /// Fails, naming a line, if the \p Runs differ in more than numbers. The
  /// metric's \p Pattern may be empty.
  static llvm::Expected<UsualOutput> of(llvm::ArrayRef<std::string> Runs,
                                        llvm::StringRef Pattern);

  /// Names the first line of \p Printed that is unusual; empty if none is.
  std::string differenceIn(llvm::StringRef Printed) const;

private:
  /// A line's number, and that of a word in it.
  using Position = std::pair<size_t, size_t>;
  /// \p MayDiffer is asked about each number that does.
  std::string
  compare(llvm::StringRef Printed,
          llvm::function_ref<bool(Position, bool IsDuration)> MayDiffer) const;

  std::string First;
  llvm::DenseSet<Position> Varying;
  llvm::DenseSet<size_t> MetricLines;
  bool DurationsVary = false;
};

} // namespace hotweave

#endif
