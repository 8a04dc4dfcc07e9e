// Gets a project's own build to link its programs with other profiles.
//
// A link whose record shows that it followed something else is made out of
// date, and the build command runs again. hotweave-cc then links with the
// round's profiles, and the build does to the result whatever it does.
//
// The first attempt only makes the link's output old, or removes it for a build
// that does not go by times. That costs one link. If the build does not link,
// the second attempt also makes one source new, which costs a compilation.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_REBUILDER_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_REBUILDER_H

#include "utils/hotweave/project/BuiltProgram.h"
#include "utils/hotweave/project/ProfileChoice.h"

namespace hotweave {

class Outdating;

/// How a project is built.
struct BuildCommands {
  Words First;
  /// For every run but the first. If it is empty, First is repeated.
  Words Later;
  /// The folder in which the build leaves its programs.
  std::string Tree;
  bool IsCargo = false;
  TitleFinder FindTitle = [](const LinkRecord &Link) { return Link.Output; };
};

class Rebuilder {
public:
  Rebuilder(BuildState &State, const BuildCommands &Commands,
            BuiltPrograms &Programs)
      : State(State), Commands(Commands), Programs(Programs),
        Start(timeAsText()) {}

  bool hasBuilt() const { return HasBuilt; }
  /// Runs the first command. Its links follow the profiles in \p Folder.
  llvm::Error build(Phase Doing, const std::string &Folder);
  /// Runs the later command until all programs follow \p Folder, and fails if
  /// one with a profile does not. With \p Since, a time, each program with a
  /// profile must also have been linked since then.
  llvm::Error follow(Phase Doing, const std::string &Folder,
                     const std::string &Since = "");
  /// After a failure: makes old what this run has linked with anything but the
  /// kept profiles, so that the user's next `make` links it again.
  void outdateUnfinished();
  /// The outputs of the build that have counters.
  Words countingBuilds() const;
  llvm::Error removeCountingBuilds();

private:
  llvm::Error run(const llvm::Twine &What, const Words &Command);
  llvm::Expected<bool> follows(const BuiltProgram &Program,
                               const ProfileChoice &Choice) const;
  llvm::Expected<std::vector<BuiltProgram *>>
  findOutdated(const ProfileChoice &Choice, const std::string &Since) const;
  void outdate(const BuiltProgram &Program, const ProfileChoice &Choice,
               Outdating &Changes) const;
  llvm::Error attempt(llvm::ArrayRef<BuiltProgram *> Outdated,
                      const ProfileChoice &Choice);
  bool hasProfile(const BuiltProgram &Program) const;
  bool belongsToCommand(const BuiltProgram &Program) const;
  llvm::Error judge(const ProfileChoice &Choice);

  BuildState &State;
  const BuildCommands &Commands;
  BuiltPrograms &Programs;
  /// When this run of `hotweave build` began.
  std::string Start;
  bool HasBuilt = false;
};

} // namespace hotweave

#endif
