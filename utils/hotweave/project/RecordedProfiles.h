// `hotweave build --recordings`: makes the staged profiles out of recordings of
// earlier releases, in place of a training.
//
// Which programs the project has is known only once it is built, but a link can
// take minutes and should not be made twice. So the first build follows
// profiles that are named by what the symbol store says of each recorded build.
// They are then given out again to the programs that were really linked, and
// only a link for which the guess was wrong is repeated.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_RECORDEDPROFILES_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_RECORDEDPROFILES_H

#include "utils/hotweave/profiles/fleet/Fleet.h"
#include "utils/hotweave/project/StagedProfiles.h"

namespace hotweave {

class RecordedProfiles {
public:
  RecordedProfiles(const BuildState &State, BuiltPrograms &Programs,
                   StagedProfiles &Staged)
      : State(State), Programs(Programs), Staged(Staged) {}

  /// Before the build: binds the recordings in \p Places, and stages the guess.
  llvm::Error read(const Words &Places, bool Guided);
  /// Once the programs are known: stages their profiles, and says what became
  /// of each recording.
  llvm::Error giveOut();

  const Fleet &fleet() const { return Recorded; }

private:
  using BuildList = std::vector<RecordedBuild *>;

  llvm::Error stageGuess();
  std::map<BuiltProgram *, BuildList> groupByProgram();
  llvm::Error update(BuiltProgram &Program, const BuildList &Builds);

  const BuildState &State;
  BuiltPrograms &Programs;
  StagedProfiles &Staged;
  Fleet Recorded;
  bool WantsGuides = false;
};

/// Puts each of \p Programs into the store that --symbols names.
llvm::Error keepSymbolsOf(const BuiltPrograms &Programs,
                          const std::string &Store);

} // namespace hotweave

#endif
