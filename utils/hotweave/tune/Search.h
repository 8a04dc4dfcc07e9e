// Chooses one executable's remedies by trial: first the best allocator, and
// then each other remedy on top of those that were kept.
//
// A remedy is kept only if the command prints the same with it, peak memory
// stays within a bound, any huge pages were really got, and the whole interval
// of its speed-up is above 1. The timed rounds come last, since they cost most.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_TUNE_SEARCH_H
#define HOTWEAVE_UTILS_HOTWEAVE_TUNE_SEARCH_H

#include "utils/hotweave/measure/Interval.h"
#include "utils/hotweave/tune/LoadedFiles.h"
#include "utils/hotweave/tune/Observation.h"
#include "utils/hotweave/tune/Remedy.h"

namespace hotweave {

/// What the search needs done with the program.
class Trials {
public:
  virtual ~Trials() = default;

  /// Puts a build with \p Wanted in place, and returns those that it has.
  virtual llvm::Expected<Remedies> build(const Remedies &Wanted) = 0;
  /// These two are about the build that is in place.
  virtual llvm::Expected<Observation> observe() = 0;
  virtual llvm::Expected<Interval> speedOver(const Remedies &Baseline) = 0;
};

struct SearchSettings {
  /// Those that the recording gives a reason to try.
  Remedies Candidates;
  /// The pattern of `--metric`, if there is one.
  std::string Pattern;
  /// The bound on peak memory, over that of the untuned program.
  double MostMemoryGrowth = 0;
};

/// The untuned build must be in place. Prints a line on each remedy, and
/// returns nothing if the measured command gives no way to judge them.
llvm::Expected<std::optional<Remedies>>
searchRemedies(Trials &Program, const LoadedFiles &Untuned,
               const SearchSettings &Settings);

} // namespace hotweave

#endif
