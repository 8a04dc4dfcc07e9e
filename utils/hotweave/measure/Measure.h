// Runs the user's command with two builds in turn at the same paths, and
// compares its times, or a figure that it prints.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_MEASURE_MEASURE_H
#define HOTWEAVE_UTILS_HOTWEAVE_MEASURE_MEASURE_H

#include "utils/hotweave/measure/Interval.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace hotweave {

struct MeasureSettings {
  /// For the shell.
  std::string Command;
  unsigned Rounds = 0;
  /// The pattern of a Metric. If it is empty, the wall clock is read.
  std::string Pattern;
  bool LowerIsBetter = false;
};

/// A file that the command uses, and the baseline's version of it.
struct MeasuredFile {
  std::string Place, Baseline;
};

/// The speed of the files in their places over the baseline's. On success they
/// are back there. \p Folder is for copies.
llvm::Expected<Interval> measureSpeedUp(const MeasureSettings &Settings,
                                        llvm::ArrayRef<MeasuredFile> Files,
                                        const std::string &Folder);

/// One line, which claims a gain or a loss only if the whole interval does.
std::string describeSpeedUp(const Interval &Gain, unsigned Rounds);

/// Replaces \p To atomically by a copy of a program, with its permissions.
llvm::Error copyProgram(const std::string &From, const std::string &To);

} // namespace hotweave

#endif
