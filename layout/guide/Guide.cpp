#include "layout/guide/Guide.h"
#include "layout/counts/Inference.h"
#include "profile/Probes.h"
#include "profile/binding/FunctionNames.h"
#include "profile/support/Counts.h"
#include "profile/support/Failure.h"
#include "profile/support/StableHash.h"
#include "llvm/ADT/STLExtras.h"
#include <set>

using namespace llvm;

namespace hotweave {

/// The inliner divides counts, so a single record must come to many. But a
/// block that never ran has odds of 2^-31, and is free to inline only if that
/// comes to 0.
static constexpr double ScaledTotal = 1e9;

Expected<Guide> Guide::from(const Profile &Bound) {
  Guide Result;
  std::map<Probe, double> Sums;
  std::set<uint64_t> Ran;
  double Total = 0;
  for (const FunctionProfile &Function : Bound.Functions) {
    if (!Function.ran() || !hasProbes(Function.Blocks))
      continue;
    Result.Files.insert(Function.File);
    FlowGraph Flow = flowOf(Function);
    double Unit = Function.EntryEstimate ? 1.0 / EstimatesPerRecord : 1;
    for (auto [Node, Block] : zip(Flow.Nodes, Function.Blocks))
      for (const Probe &Each : Block.Probes) {
        Sums[Each] += Node.Count * Unit;
        Total += Node.Count * Unit;
        if (Node.Count)
          Ran.insert(Each.Function);
      }
  }
  if (Ran.empty())
    return failure("it cannot be a guide, since no probe ran; record an "
                   "optimised build that has 'hotweave flags --probes', and "
                   "no PGO profile of its own");

  StableHash Hash;
  for (auto [Place, Sum] : Sums) {
    if (!Ran.count(Place.Function))
      continue;
    uint64_t Count =
        std::max<uint64_t>(toCount(Sum / Total * ScaledTotal), Sum > 0);
    Result.Functions[Place.Function][Place.Block] = Count;
    Hash.add(Place.Function).add(Place.Block).add(Count);
  }
  Result.Hash = Hash.value();
  return Result;
}

bool Guide::ranIn(StringRef SourcePath) const {
  return Files.contains(pathEnd(SourcePath, 1));
}

} // namespace hotweave
