// A job as the launcher gets it: one executable file. Launchers differ in
// whether a shell reads the job's words again, in the folder where it starts,
// and in what they say of its end. A script makes all that the same.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_DISTRIBUTED_JOBSCRIPT_H
#define HOTWEAVE_UTILS_HOTWEAVE_DISTRIBUTED_JOBSCRIPT_H

#include "profile/support/Distribution.h"

namespace hotweave {

class JobScript {
public:
  enum Ending {
    Succeeded,
    /// The compiler gave up or crashed, and would do so again.
    Failed,
    /// Something else ended the compiler.
    Killed,
    /// The job has left no word: it never started, or its node is gone.
    Lost,
  };

  /// The job's files get names that start with \p Stem.
  JobScript(const DistributedJob &Job, std::string Stem)
      : Job(Job), Stem(std::move(Stem)) {}

  llvm::Error write(const Words &CommonArguments,
                    const std::string &WorkingFolder) const;
  std::string path() const { return Stem + ".sh"; }
  /// The file for what the launcher itself prints.
  std::string launcherLog() const { return Stem + ".launcher"; }
  const std::string &name() const { return Job.Name; }

  Ending ending() const;
  /// What the compiler and the launcher printed.
  std::string messages() const;
  std::string launcherMessages() const;
  /// Forgets how the last attempt ended.
  llvm::Error reset() const;
  /// Moves the object to where the linker expects it.
  llvm::Error deliver() const;

private:
  const DistributedJob &Job;
  std::string Stem;
};

} // namespace hotweave

#endif
