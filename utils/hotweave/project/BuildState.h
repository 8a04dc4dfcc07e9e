// The folder `.hotweave`, through which `hotweave build` tells hotweave-cc how
// to work, and hotweave-cc tells it what was linked.
//
// It outlives the command, since a configured tree goes on naming hotweave-cc:
// a later `make install` finds it above its working folder, as git finds
// `.git`. It holds copies of the programs and names a compiler to run, so it is
// private to its owner, and another user's is never obeyed.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_BUILDSTATE_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_BUILDSTATE_H

#include "profile/support/Subprocess.h"
#include "utils/hotweave/link/OutputLock.h"

namespace hotweave {

constexpr llvm::StringLiteral StateFolderName = ".hotweave";

/// What `hotweave build` is doing at the moment.
enum class Phase {
  /// It is not running. Links follow the kept profiles.
  Idle,
  Building,
  /// The programs that have profiles are built without them, to be measured.
  BuildingPlain,
  /// The training or the measured command is running.
  Running,
};

struct BuildState {
  /// For hotweave-cc. Outside any build, the result has no Folder.
  static llvm::Expected<BuildState> find(const std::string &Directory);

  /// Makes and locks the folder, and stores the settings.
  llvm::Error open(OutputLock &Lock);
  /// From now on, and while the lock is held, links follow \p FollowedFolder.
  llvm::Error beginRound(Phase Next, const std::string &FollowedFolder);
  llvm::Error endRounds();
  /// Lets later links in \p Directory find the folder, wherever that is.
  void markDirectory(const std::string &Directory) const;

  /// A program that comes with clang, such as llvm-ar.
  llvm::Expected<std::string> findTool(llvm::StringRef Name) const;

  /// Written as the command starts.
  std::string settingsFile() const { return Folder + "/settings"; }
  std::string linksFolder() const { return Folder + "/links"; }
  std::string compilationsFolder() const { return Folder + "/compilations"; }
  std::string sumsFolder() const { return Folder + "/sums"; }
  /// While `hotweave build` runs, settings here replace the kept ones.
  std::string newSettingsFolder() const { return Folder + "/new-settings"; }
  /// Names a file that the training command has linked and the build has not.
  std::string strayLinkFile() const { return Folder + "/stray-link"; }

  /// All paths are absolute. Profiles is the folder that the user keeps.
  std::string Folder, Root, Profiles, Clang;
  /// The store that keeps each program by its build ID. May be empty.
  std::string Symbols;
  /// A digest of the build command.
  std::string Command;
  bool UsesLto = true;
  /// Whether what has no profile gets probes, to be recorded for a guide.
  bool Probes = false;
  /// False if there is no folder, or it is a copy of another tree's.
  bool IsWritable = true;
  /// Another user's folder that find() passed over, if any.
  std::string ForeignFolder;

  Phase Doing = Phase::Idle;
  /// Whether the round makes counting builds. beginRound() passes it on.
  bool Counts = false;
  /// The folder of profiles that links follow now.
  std::string Followed;
  /// Differs for each run of a command. Empty when idle.
  std::string Round;
};

/// For `hotweave optimize`: keeps `hotweave build` out of the project that has
/// \p Output, if there is one.
llvm::Error lockProjectOf(const std::string &Output, OutputLock &Lock);

/// \p Preferred, or the clang of the plugin's release, as an absolute path.
llvm::Expected<std::string> findClang(llvm::StringRef Preferred);

/// \p Path in the tree that this executable belongs to, built or installed.
std::string installedFile(const llvm::Twine &Path);

/// The present time, as text that sorts in the order of time.
std::string timeAsText();

} // namespace hotweave

#endif
