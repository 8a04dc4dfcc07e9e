// What a build has made: its remembered links, matched with the files in which
// their results now stand.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_BUILTPROGRAM_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_BUILTPROGRAM_H

#include "utils/hotweave/project/Copies.h"
#include "utils/hotweave/project/RememberedLink.h"

namespace hotweave {

struct BuiltLink {
  /// Links again, and replaces each copy. \p Changes must guard files().
  llvm::Error relink(const BuildState &State, Transaction &Changes,
                     const ProfileFiles &Followed);
  Words files() const;

  RememberedLink Link;
  std::vector<Copy> Copies;
};

/// An executable or a shared library. It has one profile, though the build may
/// link it more than once.
struct BuiltProgram {
  /// See programPathOf().
  std::string Path;
  /// Of its files in the profiles' folder, less their suffixes.
  std::string ProfileName;
  /// The file that the user knows it by.
  std::string Title;
  /// Why it cannot be optimised, if it cannot.
  std::string Obstacle;
  std::vector<BuiltLink> Links;
};

enum class BuildTool { Any, Cargo };

/// In the order of their links. Looks for copies under \p Tree, and forgets
/// links of which nothing is left.
llvm::Expected<std::vector<BuiltProgram>>
findPrograms(const BuildState &State, const std::string &Tree, BuildTool Tool);

} // namespace hotweave

#endif
