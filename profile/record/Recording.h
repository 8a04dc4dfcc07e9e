// The ways to record a profile of a command or a running process. Each has a
// folder of its own: perf/, trace/ and exact/.

#ifndef HOTWEAVE_PROFILE_RECORD_RECORDING_H
#define HOTWEAVE_PROFILE_RECORD_RECORDING_H

#include "profile/binary/RecordedFiles.h"
#include "profile/record/Quality.h"
#include "profile/record/Workload.h"
#include "profile/support/Counts.h"

namespace hotweave {

struct RecordedBinary {
  RawProfile Counts;
  Quality Judged;
  /// Its part of the recording's processor time; 0 after exact counts.
  double Share = 0;
  /// Exact counts are by block from the start. They are here, and not in
  /// Counts.
  std::optional<Profile> Counted;
};

/// Stores the quality with a file of an unbound recording.
inline void keepQuality(RecordedFile &File, const Quality &Judged) {
  File.Summary = {toCount(Judged.Bursts),
                  toCount(Judged.Coverage * RecordingSummary::Whole),
                  toCount(Judged.Agreement * RecordingSummary::Whole)};
}

struct Recording {
  /// One for each binary asked for. It is an error if that one never ran.
  std::vector<llvm::Expected<RecordedBinary>> Binaries;
  /// The time in every file, and if no binary was asked for, its counts too.
  UnboundProfile Unbound;
  std::vector<std::string> Notes, Warnings;
};

struct TraceSettings {
  /// All pauses together, as a share of the time between them.
  double Overhead = 0.3;
  /// Whether to exceed Overhead at first, so that a short run gets its bursts,
  /// and to fall below it later, so that a long run is not held up for long.
  bool Tapers = true;
  /// How long one burst may hold its thread, at all its stops together.
  Seconds MaxPause{0.05};
  /// All pauses together. Within a budget, the longer a run is, the thinner its
  /// end is traced, and the few heavy bursts from there make the profile worse.
  Seconds Budget = Seconds::max();
  /// For the tracer's random choices; without it, each recording has its own.
  std::optional<uint64_t> Seed;

  static TraceSettings forServer() {
    return {0.005, false, Seconds(0.0005), Seconds(10)};
  }
  /// A training is repeated only for its bursts, and one dense run gives those
  /// sooner than several thin ones.
  static TraceSettings forRepetition() { return {1, false}; }
};

/// An empty list stands for every executable and library.
using BinaryList = llvm::ArrayRef<const Binary *>;

llvm::Expected<Recording> recordTrace(Workload &Work, BinaryList Files,
                                      const TraceSettings &Settings);
llvm::Expected<Recording> recordBranchStacks(Workload &Work, BinaryList Files,
                                             unsigned Frequency);
llvm::Expected<Recording> recordSamples(Workload &Work, BinaryList Files,
                                        unsigned Frequency);
/// Each of \p Files must be a counting build.
llvm::Expected<Recording> recordExact(Workload &Work, BinaryList Files);

/// Fails, naming the setting to change, if this user may open no perf event.
llvm::Error checkPerfEvents();
/// These fail, giving the reason, where the mode cannot work.
llvm::Error checkBranchStacks();
llvm::Error checkSampling();
llvm::Error checkTracing(const Workload &Work);
/// Tracing works without these two, but gets fewer or shorter bursts.
llvm::Error checkTracingPriority();
llvm::Error checkTracingBreakpoints();

} // namespace hotweave

#endif
