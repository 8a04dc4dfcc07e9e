// Decides how long the program runs between turns. A turn is one attempt at a
// burst; it may find the thread in the kernel, or in a program that is not
// being traced.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_PACER_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_PACER_H

#include "profile/record/Recording.h"

namespace hotweave {

class Pacer {
public:
  explicit Pacer(const TraceSettings &Settings) : Settings(Settings) {}

  void notePause(Seconds Length);
  /// Call one of these after each turn, with the gap that led to it.
  void noteTurn(Seconds Gap);
  void noteTurnElsewhere(Seconds Gap);

  /// The average time until the next turn. It follows the average cost, since
  /// the latest cost would tie it to the program's phase.
  Seconds gap() const;
  /// How long a pause that starts now may be; not positive once all is spent.
  Seconds allowedPause() const;

  /// The share of the time that may now go to recording.
  double allowedShare() const;
  /// Whether the budget now allows so few bursts that a longer run would give a
  /// worse profile.
  bool isStarved() const;

  Seconds spent() const { return Spent; }
  Seconds longestPause() const { return Longest; }

private:
  void earn(Seconds Gap);
  double throttle() const;

  const TraceSettings Settings;
  Seconds Spent{}, Earned{}, Longest{};
  Seconds SpentBeforeTurn{};
  /// It starts at a guess, which the first turn replaces.
  Seconds MeanTurn{300e-6};
  uint64_t Turns = 0;
  /// The time since a turn last found a traced program.
  Seconds TimeElsewhere{};
};

} // namespace hotweave

#endif
