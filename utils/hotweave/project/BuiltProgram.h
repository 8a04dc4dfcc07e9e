// The programs of a build, as hotweave-cc's records of their links show them.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_BUILTPROGRAM_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_BUILTPROGRAM_H

#include "utils/hotweave/pipeline/Maker.h"
#include "utils/hotweave/project/LinkRecord.h"

namespace hotweave {

struct BuiltProgram : Program {
  /// Whether one of its links began at \p Time, from timeAsText(), or later.
  bool wasLinkedSince(const std::string &Time) const;
  /// Whether the file that any of its links wrote is still there.
  bool hasOutput() const;
  /// Whether its outputs and all that they were made of are gone, as those of a
  /// feature test are.
  bool hasLeftNoTrace() const;

  /// See programPathOf().
  std::string Path;
  /// Of its files in the profiles' folder, less their suffixes.
  std::string ProfileName;
  std::vector<LinkRecord> Records;
  /// How many ways of making the build link it again have failed.
  unsigned FailedAttempts = 0;
};

/// By their paths.
using BuiltPrograms = std::map<std::string, BuiltProgram>;

/// Gives the name by which the user knows a link's result, or nothing if the
/// build does not deliver it.
using TitleFinder = std::function<std::string(const LinkRecord &)>;

/// Brings \p Programs up to date with the records. What the steps have noted
/// about a program stays.
void readPrograms(const BuildState &State, const TitleFinder &FindTitle,
                  BuiltPrograms &Programs);

/// Empty unless \p Path is an executable or shared library with a build ID.
std::string buildIdOf(const std::string &Path);

} // namespace hotweave

#endif
