// What a profile's recordings say of the time outside the program's own code,
// and which remedies they suggest.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_TUNE_RESTOFTIME_H
#define HOTWEAVE_UTILS_HOTWEAVE_TUNE_RESTOFTIME_H

#include "profile/Profile.h"
#include "utils/hotweave/tune/Remedy.h"
#include "llvm/Support/JSON.h"

namespace hotweave {

class RestOfTime {
public:
  explicit RestOfTime(const Profile &Bound);

  /// Counting shows no time, nor does the recording of a library, nor one that
  /// is very short.
  bool isKnown() const { return Shares[OwnTime].has_value(); }
  /// Whether enough lies outside the program's own code to be mentioned.
  bool isNotable() const;
  /// Such as "61% own code, 32% allocator, about 7% page faults".
  std::string describe() const;
  /// Null unless isKnown().
  llvm::json::Value toJson() const;

  /// Those that the profile gives a reason for.
  Remedies suggested() const;
  /// Those, and the ones for any kind of time that it does not show.
  Remedies notRuledOut() const;

private:
  Remedies remediesIf(bool IfUnknown) const;

  std::array<std::optional<double>, TimeKindCount> Shares;
  /// The size of the functions that ran.
  double HotBytes = 0;
};

/// Such as "another allocator (mimalloc), a static C++ library".
std::string describeSuggestions(const Remedies &Suggested);

} // namespace hotweave

#endif
