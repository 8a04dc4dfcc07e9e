// Runs the user's training command, and records any number of binaries at once.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_TRAIN_TRAINING_H
#define HOTWEAVE_UTILS_HOTWEAVE_TRAIN_TRAINING_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace hotweave {

struct TrainingSettings {
  /// For the shell.
  std::string Command;
  /// As for `hotweave record --mode`.
  std::string Mode = "auto";
  /// Run the command again until more would add little, within these limits.
  bool Repeats = false;

  static constexpr unsigned MostRuns = 20;
  /// No further run starts after this long.
  static constexpr unsigned MostMinutes = 10;
};

struct Trainee {
  std::string Binary;
  /// The `.hwp` file to write.
  std::string Profile;
  /// train() sets this if it has recorded enough to write the profile.
  bool Ran = false;
  /// If not, why not.
  std::string Problem;
  /// For the user, if the training was too short for it.
  std::string Warning;
  /// Its part of the training's processor time; 0 after exact counts.
  double Share = 0;
  /// What messages call it. If this is empty, they use Binary.
  std::string Title;

  const std::string &name() const { return Title.empty() ? Binary : Title; }
};

/// Fails if the command does.
llvm::Error train(const TrainingSettings &Settings,
                  llvm::MutableArrayRef<Trainee> Trainees);

} // namespace hotweave

#endif
