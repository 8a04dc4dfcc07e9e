// The profiles of a run that trains, or that is given recordings. They stay in
// a folder of their own, which the run's links follow, until the last step
// moves them to the kept folder.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_STAGEDPROFILES_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_STAGEDPROFILES_H

#include "utils/hotweave/project/BuiltProgram.h"

namespace hotweave {

class StagedProfiles {
public:
  StagedProfiles(const BuildState &State, BuiltPrograms &Programs)
      : State(State), Programs(Programs), Folder(State.Folder + "/staged") {}

  const std::string &folder() const { return Folder; }

  /// Starts with nothing, or with \p KeptGuides with copies of those.
  llvm::Error begin(bool KeptGuides);
  /// Adds each kept file that is not staged yet.
  llvm::Error copyKept(bool OnlyGuides) const;
  /// Once the programs are known: gives each a name under which it overwrites
  /// no other program's kept files, and leaves each only the guide that is its
  /// own.
  llvm::Error nameProfiles();
  /// After a training: notes in each new file which program it belongs to.
  llvm::Error label() const;
  /// After the last training: adds all kept files that it has not replaced.
  llvm::Error addEarlierProfiles() const;
  /// Replaces the trained programs' kept files and the settings, all together.
  llvm::Error keep(const FolderSettings &Settings) const;

private:
  bool belongsTo(const BuiltProgram &Program, const std::string &Name) const;

  const BuildState &State;
  BuiltPrograms &Programs;
  std::string Folder;
  bool UsesKeptGuides = false;
};

} // namespace hotweave

#endif
