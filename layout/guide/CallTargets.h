// Counts the targets of a guide's indirect calls. A recording of a guided build
// sees only the calls that were left indirect, so probes must tell the rest.

#ifndef HOTWEAVE_LAYOUT_GUIDE_CALLTARGETS_H
#define HOTWEAVE_LAYOUT_GUIDE_CALLTARGETS_H

#include "layout/guide/GuideCounts.h"

namespace hotweave {

/// Fills in the Targets of functions that already have their blocks' counts.
class CallTargets {
public:
  CallTargets(std::map<uint64_t, GuidedFunction> &Functions, double Scale)
      : Functions(Functions), Scale(Scale) {}

  /// Adds the calls in \p Holder, whose blocks ran \p Counts times.
  void add(const FunctionProfile &Holder, llvm::ArrayRef<double> Counts);
  /// Gives the calls that no probe accounts for to the promoted targets whose
  /// probes were lost. It follows the last add().
  void recoverLostPromotions();

private:
  using Site = std::pair<uint64_t, GuidedFunction::Site>;
  struct Ledger {
    /// The calls that a probe accounts for, in recorded branches.
    double Seen = 0;
    /// The targets that lost a probe, each with its weight in the other calls.
    std::map<FunctionName, double> Lost;
  };

  void addCalls(Site From, const FunctionName &Target, double Count);

  std::map<uint64_t, GuidedFunction> &Functions;
  double Scale;
  std::map<Site, Ledger> Ledgers;
};

} // namespace hotweave

#endif
