// One untimed run of the measured command, during which the processes of one
// program are watched through /proc.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_TUNE_OBSERVATION_H
#define HOTWEAVE_UTILS_HOTWEAVE_TUNE_OBSERVATION_H

#include "profile/support/Subprocess.h"

namespace hotweave {

struct Observation {
  /// What the command printed on both streams.
  std::string Printed;
  /// The most memory that the program's processes held together. Zero if none
  /// of them was seen.
  uint64_t PeakBytes = 0;
  /// The most that one of them had on huge pages.
  uint64_t HugeHeapBytes = 0, HugeCodeBytes = 0;
};

/// A process counts if it starts during the run, and its executable is one of
/// \p Binaries or has the same build ID.
llvm::Expected<Observation> observe(llvm::StringRef Command,
                                    const Words &Binaries,
                                    const std::string &WorkFolder);

} // namespace hotweave

#endif
