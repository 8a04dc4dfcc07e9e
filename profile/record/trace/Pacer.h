// Decides how long the program runs between bursts.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_PACER_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_PACER_H

#include "profile/record/Recording.h"

namespace hotweave {

class Pacer {
public:
  explicit Pacer(const TraceSettings &Settings) : Settings(Settings) {}

  void notePause(Seconds Length);
  /// Call before each burst. \p Gap is the time since the last one.
  void noteBurst(Seconds Gap);
  void noteScan(Seconds Length);

  /// The time until the next look, for \p Chance uniform in [0, 1). It follows
  /// the average cost, not the last, which would tie it to the program's phase.
  Seconds nextGap(double Chance) const;
  /// Several, where looking through many threads costs more than a burst.
  unsigned burstsPerLook() const;
  /// How long a pause that starts now may be; not positive once all is spent.
  Seconds allowedPause() const;

  Seconds spent() const { return Spent; }
  Seconds longestPause() const { return Longest; }

private:
  double allowedShare() const;

  const TraceSettings Settings;
  Seconds Spent{}, Earned{}, Longest{};
  Seconds SpentBeforeBurst{}, MeanBurst{}, MeanScan{};
  uint64_t Bursts = 0, Scans = 0;
};

} // namespace hotweave

#endif
