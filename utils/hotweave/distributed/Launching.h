// How the user wants a link's jobs to be started, and how that wish travels
// from the command to the distributor.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_DISTRIBUTED_LAUNCHING_H
#define HOTWEAVE_UTILS_HOTWEAVE_DISTRIBUTED_LAUNCHING_H

#include "profile/support/Subprocess.h"
#include <unistd.h>

namespace hotweave {

struct Launching {
  /// Takes out of the distributor's \p Arguments what arguments() put there.
  static Launching takeFrom(Words &Arguments);
  /// What exportToEnvironment() set in a process above this one.
  static Launching fromEnvironment();

  /// For the distributor. No shell would split or expand them.
  Words arguments() const;
  /// For the links of a build. A later `make install` does not have these
  /// variables, and so needs no cluster.
  void exportToEnvironment() const;
  /// The launcher's words, with quotes and backslashes read as a shell would.
  Words command() const;
  /// Fails if the launcher is not a program that can be run.
  llvm::Error check() const;

  /// Empty if there is none.
  std::string Launcher;
  /// How many jobs are launched at once; zero for one on each processor.
  unsigned Jobs = 0;
  /// The descriptor on which progress is shown.
  int ProgressStream = STDERR_FILENO;
};

} // namespace hotweave

#endif
