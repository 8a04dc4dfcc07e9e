// Times the user's command with two builds in turn at one path.

#ifndef HOTWEAVE_UTILS_RELINK_MEASURE_H
#define HOTWEAVE_UTILS_RELINK_MEASURE_H

#include "utils/relink/Interval.h"
#include "llvm/Support/Error.h"

namespace hotweave {

struct Contest {
  /// A shell command that runs the binary at Place.
  std::string Command;
  std::string Place, Baseline;
  /// For other files; on Place's file system.
  std::string Folder;
  unsigned Rounds = 0;
};

/// The speed of the binary at Place over the baseline's. On success that binary
/// is back in its place.
llvm::Expected<Interval> measureSpeedUp(const Contest &Setup);

/// One line, which claims a gain or a loss only if the whole interval does.
std::string describeSpeedUp(const Interval &Gain, unsigned Rounds);

/// Copies a program, with its permissions, to a new file named \p To.
llvm::Error copyProgram(const std::string &From, const std::string &To);

} // namespace hotweave

#endif
