#include "profile/record/trace/Pacer.h"
#include <cmath>

namespace hotweave {

/// At first the program runs a third of the time. The share then halves with
/// every WarmUpHalfLife of pauses.
static constexpr double WarmUpShare = 2;
static constexpr Seconds WarmUpHalfLife{2};
/// The recorder's own looking takes at most this share of a processor.
static constexpr double HighestScanShare = 0.5;
static constexpr Seconds ShortestGap{100e-6};
static constexpr double MostBurstsPerLook = 8;
static constexpr uint64_t Memory = 32;

/// An exponential moving average, which is a plain one at first.
static void updateMean(Seconds &Mean, Seconds Value, uint64_t Count) {
  Mean += (Value - Mean) / std::min(Count, Memory);
}

void Pacer::notePause(Seconds Length) {
  Spent += Length;
  Longest = std::max(Longest, Length);
}

void Pacer::noteBurst(Seconds Gap) {
  if (Bursts != 0)
    updateMean(MeanBurst, Spent - SpentBeforeBurst, Bursts);
  ++Bursts;
  SpentBeforeBurst = Spent;
  // A token bucket that holds one burst, so that quiet times save nothing up.
  Earned = std::min(Earned + Gap * allowedShare(), Spent + MeanBurst);
}

void Pacer::noteScan(Seconds Length) { updateMean(MeanScan, Length, ++Scans); }

/// Falls as the budget goes, so that a run of any length is seen to its end.
double Pacer::allowedShare() const {
  double Share = Settings.Overhead;
  if (Settings.WarmUp)
    Share = std::max(Share, WarmUpShare * std::exp2(-Spent / WarmUpHalfLife));
  double Left = std::clamp(2 * (1 - Spent / Settings.Budget), 1e-3, 1.0);
  return Share * Left * Left;
}

Seconds Pacer::nextGap(double Chance) const {
  double Share = allowedShare();
  Seconds Debt = std::max(Spent - Earned, Seconds::zero());
  // Debt is paid off slowly, or one long burst would leave a long gap.
  Seconds Cost = Bursts > 1 ? MeanBurst + Debt / Memory : Spent;
  return (0.5 + Chance) *
         std::max({Cost / Share, MeanScan / std::min(Share, HighestScanShare),
                   ShortestGap});
}

unsigned Pacer::burstsPerLook() const {
  if (Bursts < Memory || MeanBurst <= Seconds())
    return 1;
  return std::clamp(MeanScan / MeanBurst, 1.0, MostBurstsPerLook);
}

Seconds Pacer::allowedPause() const {
  return std::min(Settings.MaxPause, Settings.Budget - Spent);
}

} // namespace hotweave
