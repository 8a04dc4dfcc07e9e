// The conditions that a release must meet, or else the command fails.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_GATES_H
#define HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_GATES_H

#include "profile/support/Subprocess.h"
#include "utils/hotweave/measure/Interval.h"

namespace hotweave {

struct Program;

struct Gates {
  bool any() const {
    return !Required.empty() || MaxEdited || MaxGrowth || MinSpeedUp;
  }
  /// One error for each figure that misses its bound. \p Speed must be set if
  /// MinSpeedUp is.
  llvm::Error check(llvm::ArrayRef<const Program *> Programs,
                    const std::optional<Interval> &Speed) const;

  /// Programs that must have been optimised, by the end of their paths.
  Words Required;
  /// These two hold for each optimised program.
  std::optional<double> MaxEdited, MaxGrowth;
  std::optional<double> MinSpeedUp;
};

} // namespace hotweave

#endif
