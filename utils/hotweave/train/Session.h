// All that `hotweave record` does once its options are read.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_TRAIN_SESSION_H
#define HOTWEAVE_UTILS_HOTWEAVE_TRAIN_SESSION_H

#include "profile/record/Modes.h"

namespace hotweave {

struct RecordRequest {
  /// Either a command or running processes.
  std::vector<std::string> Command;
  std::vector<pid_t> Processes;
  std::optional<Seconds> Duration;

  std::string Output;
  /// Record every file, with no symbols.
  bool Unbound = false;
  /// If empty, the executable of the command or of each process.
  std::vector<std::string> BinaryPaths;
  /// None, or one for each binary.
  std::vector<std::string> DebugPaths;
  RecorderSettings Recorder;
};

/// recordInMode, with the time so far shown on a terminal.
llvm::Expected<Recording> recordWithProgress(Workload &Work, BinaryList Files,
                                             const RecorderSettings &Settings);

/// One line for the user on a profile from a counting build.
std::string describeCounted(const Profile &Bound);

/// Checks what can be checked beforehand, records, writes the profiles and
/// tells the user about them. Call it inside Work.runShielded.
llvm::Error recordAndWrite(Workload &Work, const RecordRequest &Request);

} // namespace hotweave

#endif
