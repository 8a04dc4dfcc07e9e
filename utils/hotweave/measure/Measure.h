// Runs the user's command with two builds in turn at the same paths, and
// compares its times, or a figure that it prints.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_MEASURE_MEASURE_H
#define HOTWEAVE_UTILS_HOTWEAVE_MEASURE_MEASURE_H

#include "utils/hotweave/measure/Interval.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include <map>
#include <optional>
#include <set>

namespace hotweave {

struct MeasureSettings {
  /// For the shell.
  std::string Command;
  unsigned Rounds = 0;
  /// The pattern of a Metric. If it is empty, the wall clock is read.
  std::string Pattern;
  bool LowerIsBetter = false;
  /// Another shell command to time in the same rounds, if any.
  std::string Against;
  /// While a gain seems likely but is not proven, the rounds are doubled, up to
  /// this many.
  unsigned MostRounds = 0;
};

/// The two builds that are compared, and the command of --against, which is
/// never put in place.
enum class Contender { Baseline, Optimized, Rival };

class Measurement {
public:
  /// \p Folder is for the command's output.
  Measurement(const MeasureSettings &Settings, const std::string &Folder)
      : Settings(Settings), Output(Folder + "/output") {}

  /// Runs the command once on the optimised build, which must be in place. This
  /// only warms the caches.
  llvm::Error warmUp() { return runOnce(Contender::Optimized).takeError(); }

  /// The speed of the optimised build over the baseline's. \p PutInPlace is
  /// called before each run. It should make new copies of the programs: where a
  /// file's pages lie in memory changes its speed, and that must favour
  /// neither.
  llvm::Expected<Interval>
  compare(llvm::function_ref<llvm::Error(Contender)> PutInPlace);
  /// After compare(): the optimised build's speed over that of --against.
  std::optional<Interval> gainOverRival() const {
    return RivalRatios.empty() ? std::nullopt
                               : std::optional(medianOf(RivalRatios));
  }
  unsigned roundsRun() const { return Ratios.size(); }

private:
  llvm::Error runRounds(unsigned First, unsigned Last,
                        llvm::function_ref<llvm::Error(Contender)> PutInPlace);
  /// Returns a speed, of which more is better.
  llvm::Expected<double> runOnce(Contender Build);
  llvm::Expected<double> speedShownIn(llvm::StringRef Printed) const;

  const MeasureSettings &Settings;
  std::string Output;
  /// For each round, the optimised build's speed over the other two.
  std::vector<double> Ratios, RivalRatios;
  /// Hashes of all that the command has printed with each build.
  std::map<Contender, std::set<uint64_t>> OutputDigests;
};

/// One line, which claims a gain or a loss only if the whole interval does.
std::string describeSpeedUp(const Interval &Gain, unsigned Rounds,
                            llvm::StringRef Other = "the baseline");

} // namespace hotweave

#endif
