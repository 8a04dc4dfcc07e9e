// The training step: one run of the user's command records all programs, and
// each that ran enough gets a profile or a guide.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_PROGRAMTRAINING_H
#define HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_PROGRAMTRAINING_H

#include "utils/hotweave/pipeline/Maker.h"
#include "utils/hotweave/train/Training.h"

namespace hotweave {

class ProgramTraining {
public:
  ProgramTraining(const TrainingSettings &Settings, Maker &Programs)
      : Settings(Settings), Programs(Programs) {}

  /// A second call records only the programs that the first one chose.
  llvm::Error record(Purpose Use);

private:
  /// One recording for each of \p Chosen.
  llvm::Expected<std::vector<Profile>>
  recordAll(llvm::ArrayRef<Program *> Chosen) const;

  const TrainingSettings &Settings;
  Maker &Programs;
  /// How long the first call took, once it has been made.
  std::optional<double> FirstSeconds;
};

} // namespace hotweave

#endif
