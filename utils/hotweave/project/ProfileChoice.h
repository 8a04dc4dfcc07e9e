// What each link and each compilation is to follow in the present round.
// hotweave-cc asks in order to do it, and `hotweave build` asks in order to
// find what must be done again.
//
// With LTO, only links follow anything. Without LTO a profile acts as a source
// is compiled, when nobody knows which programs the object will join. So each
// source that ran is compiled with the sum of all programs' profiles.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_PROFILECHOICE_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_PROFILECHOICE_H

#include "utils/hotweave/link/Relink.h"
#include "utils/hotweave/project/BuildState.h"
#include "utils/hotweave/tune/Remedy.h"
#include "llvm/ADT/StringSet.h"

namespace hotweave {

struct Following {
  ProfileFiles Files;
  bool Probes = false;
  /// Equal for two commands if Hotweave adds the same to both.
  std::string Digest;
  /// Only for a link with a profile.
  Remedies Chosen;
  bool Counts = false;
};

class ProfileChoice {
public:
  static llvm::Expected<ProfileChoice> open(const BuildState &State);

  /// \p ProgramPath is from programPathOf().
  llvm::Expected<Following> forLink(const std::string &ProgramPath) const;
  /// Only for builds without LTO, as is sums(). \p Sources are those of one
  /// command.
  Following forSources(llvm::ArrayRef<std::string> Sources) const;
  ProfileFiles sums() const { return {Profiles.Path, Guides.Path}; }

private:
  /// Of all profiles in the folder, or of all guides.
  struct Sum {
    std::string Path, Digest;
    /// The names of the source files that have code which ran.
    llvm::StringSet<> Sources;
  };

  explicit ProfileChoice(const BuildState &State) : State(&State) {}
  llvm::Error makeSum(const Words &Parts, Sum &Result);

  const BuildState *State;
  std::string PluginDigest;
  Sum Profiles, Guides;
  /// Without LTO, either all objects have probes or none has.
  bool SourcesHaveProbes = false;
};

/// The flags with which clang compiles a source without LTO.
llvm::Expected<Words> compileFlagsFor(const Following &Followed);

} // namespace hotweave

#endif
