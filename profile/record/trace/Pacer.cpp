#include "profile/record/trace/Pacer.h"
#include <cmath>

namespace hotweave {

/// At first the program runs a third of the time. The share then halves with
/// every WarmUpHalfLife of pauses.
static constexpr double WarmUpShare = 2;
static constexpr Seconds WarmUpHalfLife{2};
/// After this much in pauses, the share falls in proportion to them. Both the
/// pauses and the effective number of bursts then grow as the root of the time.
static constexpr Seconds TaperFrom{5};
/// While only other programs run, such as a build's compilers, the gap grows to
/// this fraction of the time that they have run, up to the limit.
static constexpr double BackOffRate = 0.02;
static constexpr Seconds LongestBackOff{2e-3};
/// How many turns the moving average spans.
static constexpr uint64_t Memory = 32;
/// By here the effective number of bursts has passed its peak.
static constexpr double StarvingThrottle = 0.1;

void Pacer::notePause(Seconds Length) {
  Spent += Length;
  Longest = std::max(Longest, Length);
}

/// A token bucket that holds one turn, so that quiet times save nothing up.
void Pacer::earn(Seconds Gap) {
  SpentBeforeTurn = Spent;
  Earned = std::min(Earned + Gap * allowedShare(), Spent + MeanTurn);
}

void Pacer::noteTurn(Seconds Gap) {
  MeanTurn += (Spent - SpentBeforeTurn - MeanTurn) / std::min(++Turns, Memory);
  TimeElsewhere = {};
  earn(Gap);
}

void Pacer::noteTurnElsewhere(Seconds Gap) {
  TimeElsewhere += Gap;
  earn(Gap);
}

/// Falls from 1 as the budget goes, so that a run of any length is seen to its
/// end.
double Pacer::throttle() const {
  double Left = std::clamp(2 * (1 - Spent / Settings.Budget), 1e-3, 1.0);
  return Left * Left;
}

bool Pacer::isStarved() const { return throttle() < StarvingThrottle; }

double Pacer::allowedShare() const {
  double Share = Settings.Overhead;
  if (Settings.Tapers)
    Share = std::max(Share * (TaperFrom / std::max(Spent, TaperFrom)),
                     WarmUpShare * std::exp2(-Spent / WarmUpHalfLife));
  return Share * throttle();
}

Seconds Pacer::gap() const {
  // Debt is paid off slowly, or one long burst would leave a long gap.
  Seconds Debt = std::max(SpentBeforeTurn - Earned, Seconds::zero());
  return std::max((MeanTurn + Debt / Memory) / allowedShare(),
                  std::min(TimeElsewhere * BackOffRate, LongestBackOff));
}

Seconds Pacer::allowedPause() const {
  return std::min(Settings.MaxPause, Settings.Budget - Spent);
}

} // namespace hotweave
