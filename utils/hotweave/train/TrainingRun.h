// Records one run of a shell command.
//
// A recorder takes over its process's signals, so it gets a process of its own.
// That process writes no file and ends when this one does, so it cannot disturb
// a later run after a kill.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_TRAIN_TRAININGRUN_H
#define HOTWEAVE_UTILS_HOTWEAVE_TRAIN_TRAININGRUN_H

#include "profile/record/Modes.h"

namespace hotweave {

struct TrainingResult {
  RawProfile Counts;
  double Share = 0;
  /// See RecordedBinary.
  std::optional<Profile> Counted;
  /// Why nothing was recorded, if so.
  std::string Problem;
};

/// One result for each of \p Files. Fails if the command does.
llvm::Expected<std::vector<TrainingResult>>
recordTrainingRun(llvm::StringRef Command, BinaryList Files,
                  const RecorderSettings &Settings);

} // namespace hotweave

#endif
