// Indirect call promotion: a call through a pointer that mostly reaches one
// function becomes `if (pointer == f) f(); else pointer();`, so that `f` can be
// inlined. LLVM's own pass is not used, since its direct calls would get no
// probe, and a recording of the result would have lost their targets.

#ifndef HOTWEAVE_PASSES_GUIDE_PROMOTION_H
#define HOTWEAVE_PASSES_GUIDE_PROMOTION_H

#include "passes/guide/Probes.h"
#include "llvm/ADT/MapVector.h"

namespace hotweave {

/// The functions of a module that get probes, as they were before any did.
using Outlines = llvm::MapVector<llvm::Function *, FunctionOutline>;

class Promoter {
public:
  Promoter(const Outlines &Defined, uint64_t HotCount);

  void promote(const IndirectCall &Indirect, const ProbeOrigin &Caller,
               const std::map<FunctionName, uint64_t> &Targets) const;

private:
  const Outlines::value_type *find(const FunctionName &Name) const;

  std::multimap<llvm::StringRef, const Outlines::value_type *> ByName;
  uint64_t HotCount;
};

} // namespace hotweave

#endif
