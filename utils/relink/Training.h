// Runs the user's training command, and records any number of binaries at once.

#ifndef HOTWEAVE_UTILS_RELINK_TRAINING_H
#define HOTWEAVE_UTILS_RELINK_TRAINING_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace hotweave {

struct TrainingSettings {
  /// For the shell.
  std::string Command;
  /// As for `hotweave record --mode`.
  std::string Mode = "auto";
};

struct Trainee {
  std::string Binary;
  /// The `.hwp` file to write.
  std::string Profile;
  /// Set by train(). If not, the binary never ran, and no profile is written.
  bool Ran = false;
};

/// Fails if the command does, or if none of \p Trainees ran.
llvm::Error train(const TrainingSettings &Settings,
                  llvm::MutableArrayRef<Trainee> Trainees);

} // namespace hotweave

#endif
