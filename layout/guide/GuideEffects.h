// Reads from a function's probes what the optimiser did to it: which functions
// it inlined, and which indirect calls it promoted to direct ones.

#ifndef HOTWEAVE_LAYOUT_GUIDE_GUIDEEFFECTS_H
#define HOTWEAVE_LAYOUT_GUIDE_GUIDEEFFECTS_H

#include "profile/Profile.h"
#include "llvm/ADT/ArrayRef.h"

namespace hotweave {

struct GuideEffects {
  struct Callee {
    /// As in its ProbeOrigin. The source tells static namesakes apart.
    std::string Name, Source;
    /// How often it was entered that way, in recorded branches.
    double Count = 0;
  };
  /// The largest count first.
  std::vector<Callee> Inlined, Promoted;
};

/// Empty for a function without probes, or without their origins.
GuideEffects effectsIn(const FunctionProfile &Function);

/// How often each block ran, in recorded branches.
std::vector<double> blockCounts(const FunctionProfile &Function);

/// The function that a Promotion or RuledOut probe names, from among its
/// holder's \p Origins. Null for any other kind of probe.
const ProbeOrigin *promotedTarget(llvm::ArrayRef<ProbeOrigin> Origins,
                                  const Probe &Naming);

} // namespace hotweave

#endif
