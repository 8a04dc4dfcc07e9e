// Chooses among the ways to record, and runs one.

#ifndef HOTWEAVE_PROFILE_RECORD_MODES_H
#define HOTWEAVE_PROFILE_RECORD_MODES_H

#include "profile/record/Recording.h"

namespace hotweave {

enum class RecordingMode { Auto, Lbr, Trace, Sample, Exact };

llvm::StringRef modeName(RecordingMode Mode);
llvm::Expected<RecordingMode> parseMode(llvm::StringRef Name);

struct RecorderSettings {
  RecordingMode Mode = RecordingMode::Auto;
  /// perf's samples a second.
  unsigned Frequency = 10000;
  TraceSettings Trace;
};

/// Fails, giving the tracer's reason, unless Lbr or Trace can record a command
/// here.
llvm::Error checkBranchRecording();

/// Call it inside Work.runShielded. `Auto` is Exact for a command's counting
/// builds. Otherwise it takes the first of Lbr, Trace and Sample that gets as
/// far as starting the work, and says which and why.
llvm::Expected<Recording> recordInMode(Workload &Work, BinaryList Files,
                                       const RecorderSettings &Settings);

} // namespace hotweave

#endif
