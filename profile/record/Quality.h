// How complete a recording is, judged from its own data.

#ifndef HOTWEAVE_PROFILE_RECORD_QUALITY_H
#define HOTWEAVE_PROFILE_RECORD_QUALITY_H

#include "profile/Profile.h"
#include "profile/RawProfile.h"
#include "llvm/ADT/ArrayRef.h"
#include <array>

namespace hotweave {

struct Quality {
  /// The estimated share of execution that passes through recorded places.
  double Coverage = 1;
  /// The overlap of two halves of the recording, by the square roots of their
  /// counts, so that a few hot loops do not decide it.
  double Agreement = 1;
  /// The effective number of independent bursts, branch stacks or samples.
  /// Zero if it is not known.
  double Bursts = 0;

  bool wouldGainFromMore() const;
  /// "N% of execution", the agreement and the advice.
  std::string describe() const;
};

/// Kish's effective sample size: how many observations of equal weight would
/// say as much as those added.
class EffectiveCount {
public:
  void add(double Weight, double Times = 1) {
    Sum += Weight * Times;
    SumOfSquares += Weight * Weight * Times;
  }
  double value() const {
    return SumOfSquares > 0 ? Sum * Sum / SumOfSquares : 0;
  }

private:
  double Sum = 0, SumOfSquares = 0;
};

/// Judges any profile, merged and weighted ones too: by the recordings that it
/// remembers, which are taken to be of like work, or else by its counts.
Quality judgeProfile(const RawProfile &Raw);
Quality judgeProfile(const Profile &Bound);

/// Stores the quality in a fresh recording, if its number of bursts is known.
void keepQuality(RawProfile &Raw, const Quality &Judged);

/// For counts of single observations. By Good and Turing's estimate, what was
/// never seen weighs as much as what was seen once; the agreement is what
/// halves drawn at random would reach.
Quality judgeObservations(const RawProfile &Raw);
Quality judgeObservations(const Profile &Bound);

/// Takes each place's weight in either half of a recording.
Quality judgeHalves(llvm::ArrayRef<std::array<double, 2>> Weights,
                    double Bursts);

/// One line for the user.
std::string describe(const RawProfile &Raw, const Quality &Judged);

} // namespace hotweave

#endif
