// The training step: one run of the user's command records all programs, and
// each that ran enough gets a profile or a guide.
//
// Under `--mode auto` it turns to counting builds where no branches can be
// recorded, or where too few were, and stays with them for the rest of the run.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_PROGRAMTRAINING_H
#define HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_PROGRAMTRAINING_H

#include "utils/hotweave/pipeline/Maker.h"
#include "utils/hotweave/train/Training.h"

namespace hotweave {

class ProgramTraining {
public:
  ProgramTraining(TrainingSettings Settings, Maker &Programs)
      : Settings(std::move(Settings)), Programs(Programs) {}

  /// Makes \p Wanted, which is Recordable or Guided, for record(). If it is
  /// \p OnlyForTraining, its counting build may take its place.
  llvm::Error prepare(Variant Wanted, bool OnlyForTraining);
  /// A second call records only the programs that the first one chose.
  llvm::Error record(Purpose Use);

private:
  struct Run {
    std::vector<Program *> Chosen;
    /// One for each of Chosen.
    std::vector<Profile> Recordings;
    Words Warnings;
    /// Why nothing can be made of it, if so.
    std::string Failure;
  };

  bool counts() const { return Settings.Mode == "exact"; }
  bool mayTurnToCounting() const { return Settings.Mode == "auto"; }
  void turnToCounting(const llvm::Twine &Reason);
  llvm::Error makeCounting();
  llvm::Expected<Run> runOnce(Purpose Use);
  llvm::Error recordAll(Run &Result) const;
  std::string whyTooThin(const Run &Done) const;
  llvm::Error keep(Run &Done, Purpose Use);

  TrainingSettings Settings;
  Maker &Programs;
  /// The build that was last made.
  Variant InPlace = Variant::Recordable;
  /// How long the first call took, once it has been made.
  std::optional<double> FirstSeconds;
  double LastSeconds = 0;
};

} // namespace hotweave

#endif
