#include "layout/ProbeCounts.h"
#include "layout/Estimator.h"
#include "layout/FlowGraph.h"
#include "profile/Counts.h"
#include "profile/Probes.h"
#include "profile/binding/FunctionNames.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace hotweave {

/// The inliner divides counts, so a single record must come to many; and LLVM
/// multiplies them without checking.
static constexpr double ScaledTotal = 1e12;

ProbeCounts::ProbeCounts(const Profile &Bound) {
  std::map<Probe, double> Sums;
  double Total = 0;
  for (const FunctionProfile &Function : Bound.Functions) {
    if (!Function.ran() || !hasProbes(Function.Blocks))
      continue;
    Files.insert(Function.File);
    FlowGraph Flow = flowOf(Function);
    double Unit = Function.EntryEstimate ? 1.0 / EstimatesPerRecord : 1;
    for (auto [Node, Block] : zip(Flow.Nodes, Function.Blocks))
      for (const Probe &Each : Block.Probes) {
        Sums[Each] += Node.Count * Unit;
        Total += Node.Count * Unit;
      }
  }
  for (auto [Place, Sum] : Sums)
    ByKey[Place.Function][Place.Block] =
        Sum > 0 ? std::max<uint64_t>(toCount(Sum / Total * ScaledTotal), 1) : 0;
  for (auto Each = ByKey.begin(); Each != ByKey.end();)
    Each = any_of(make_second_range(Each->second),
                  [](uint64_t Count) { return Count != 0; })
               ? std::next(Each)
               : ByKey.erase(Each);
}

const ProbeCounts::Blocks *ProbeCounts::find(uint64_t Key) const {
  auto Found = ByKey.find(Key);
  return Found == ByKey.end() ? nullptr : &Found->second;
}

bool ProbeCounts::ranIn(StringRef SourcePath) const {
  return Files.contains(pathEnd(SourcePath, 1));
}

} // namespace hotweave
