// Indirect call promotion: a call through a pointer that mostly reaches one
// function becomes `if (pointer == f) f(); else pointer();`, so that `f` can be
// inlined. LLVM's own pass is not used, since its direct calls would get no
// probe, and a recording of the result would have lost their targets.
//
// The comparison proves that `f` is the callee only if no other function has
// its address. UniqueAddress.h sees to that.

#ifndef HOTWEAVE_PASSES_GUIDE_PROMOTION_H
#define HOTWEAVE_PASSES_GUIDE_PROMOTION_H

#include "passes/guide/Preemption.h"
#include "passes/guide/Probes.h"
#include "profile/SameFunction.h"
#include "llvm/ADT/MapVector.h"

namespace hotweave {

/// The functions of a module that get probes, as they were before any did.
using Outlines = llvm::MapVector<llvm::Function *, FunctionOutline>;

class Promoter {
public:
  Promoter(const Outlines &Defined, const GuideCounts &Guide,
           const Preemption &Exports, llvm::FunctionAnalysisManager &Analyses);

  void promote(const IndirectCall &Indirect, const ProbeOrigin &Caller,
               const std::map<FunctionName, uint64_t> &Targets) const;

private:
  using Candidate = const Outlines::value_type *;

  llvm::SmallVector<Candidate> candidatesFor(const FunctionName &Target,
                                             const llvm::CallBase &Call) const;
  bool canPromote(const llvm::CallBase &Call, llvm::Function &Target) const;

  /// Only a function with a body in the module can be named. ThinLTO may have
  /// made any other private to its own module, or removed it.
  NameIndex<Candidate> ByName;
  const GuideCounts &Guide;
  const Preemption &Exports;
  llvm::FunctionAnalysisManager &Analyses;
};

} // namespace hotweave

#endif
