// The folder `.hotweave`, through which `hotweave build` tells hotweave-cc how
// to work, and hotweave-cc tells it what was linked.
//
// It outlives the command, since a configured tree goes on naming hotweave-cc:
// a later `make install` finds it above its working folder, as git finds
// `.git`.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_BUILDSTATE_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_BUILDSTATE_H

#include "profile/support/Subprocess.h"
#include "utils/hotweave/link/OutputLock.h"

namespace hotweave {

constexpr llvm::StringLiteral StateFolderName = ".hotweave";

struct BuildState {
  /// For hotweave-cc. Outside any build, the result has no Folder.
  static llvm::Expected<BuildState> find(const std::string &Directory);

  /// Makes and locks the folder, and stores the settings.
  llvm::Error open(OutputLock &Lock) const;
  /// Gives commands that this process starts the stand-ins for their tools.
  llvm::Error setCompilerVariables() const;
  /// Their links then follow the profiles in \p Staged, and not the kept ones.
  void setStateVariables(const std::string &Staged) const;
  /// Lets later links in \p Directory find the folder, wherever that is.
  void markDirectory(const std::string &Directory) const;

  /// What every optimising compilation gets, before its own flags.
  llvm::Expected<Words> compileFlags() const;
  /// A program that comes with clang, such as llvm-ar.
  llvm::Expected<std::string> findTool(llvm::StringRef Name) const;

  /// Written as the build starts.
  std::string settingsFile() const { return Folder + "/settings"; }
  std::string linksFolder() const { return Folder + "/links"; }
  std::string compilationsFolder() const { return Folder + "/compilations"; }

  /// All paths are absolute.
  std::string Folder, Root, Profiles, Clang;
  bool UsesLto = true;
  /// Whether what has no profile gets probes, to be recorded for a guide.
  bool Probes = false;
  /// False in another user's folder, as under `sudo make install`.
  bool IsWritable = true;
};

/// For `hotweave optimize`: keeps `hotweave build` out of the project that has
/// \p Output, if there is one.
llvm::Error lockProjectOf(const std::string &Output, OutputLock &Lock);

/// \p Preferred, or the clang of the plugin's release, as an absolute path.
llvm::Expected<std::string> findClang(llvm::StringRef Preferred);

/// \p Path in the tree that this executable belongs to, built or installed.
std::string installedFile(const llvm::Twine &Path);

/// The variables that change what clang makes, as `NAME=value`. No others are
/// remembered, since they may hold secrets.
Words compilerEnvironment();
/// Today's environment, with \p Remembered in place of those variables.
Surroundings surroundingsOf(const std::string &Directory,
                            const Words &Remembered);

} // namespace hotweave

#endif
