// One run of the training command, recorded for all programs of a build.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_PROGRAMTRAINING_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_PROGRAMTRAINING_H

#include "profile/Profile.h"
#include "utils/hotweave/project/BuiltProgram.h"
#include "utils/hotweave/train/Training.h"

namespace hotweave {

struct ProgramRecording {
  Profile Counts;
  /// Of the branches and samples that were recorded in all of the programs.
  double Share = 0;
};

/// One result for each of \p Programs.
llvm::Expected<std::vector<ProgramRecording>>
trainPrograms(const BuildState &State, const TrainingSettings &Settings,
              llvm::ArrayRef<BuiltProgram *> Programs);

} // namespace hotweave

#endif
