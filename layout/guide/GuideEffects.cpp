#include "layout/guide/GuideEffects.h"
#include "layout/counts/Inference.h"
#include "profile/Probes.h"
#include "llvm/ADT/STLExtras.h"
#include <map>

using namespace llvm;

namespace hotweave {

std::vector<double> blockCounts(const FunctionProfile &Function) {
  double Unit = Function.EntryEstimate ? 1.0 / EstimatesPerRecord : 1;
  FlowGraph Flow = flowOf(Function);
  std::vector<double> Counts;
  Counts.reserve(Flow.Nodes.size());
  for (const Graph::Node &Node : Flow.Nodes)
    Counts.push_back(Node.Count * Unit);
  return Counts;
}

const ProbeOrigin *promotedTarget(ArrayRef<ProbeOrigin> Origins,
                                  const Probe &Naming) {
  ProbeLabel Label = ProbeLabel::unpack(Naming.Label);
  if (Label.Kind != ProbeLabel::Promotion && Label.Kind != ProbeLabel::RuledOut)
    return nullptr;
  const auto *Found = find_if(Origins, [&](const ProbeOrigin &Each) {
    return targetTag(Each.Key) == Label.Detail;
  });
  return Found == Origins.end() ? nullptr : Found;
}

using NameAndSource = std::pair<StringRef, StringRef>;

static std::vector<GuideEffects::Callee>
largestFirst(const std::map<NameAndSource, double> &Counts) {
  std::vector<GuideEffects::Callee> Sorted;
  Sorted.reserve(Counts.size());
  for (auto [Name, Count] : Counts)
    Sorted.push_back({Name.first.str(), Name.second.str(), Count});
  stable_sort(Sorted, [](auto &A, auto &B) { return A.Count > B.Count; });
  return Sorted;
}

GuideEffects effectsIn(const FunctionProfile &Function) {
  if (Function.Origins.empty())
    return {};
  std::map<uint64_t, NameAndSource> Names;
  for (const ProbeOrigin &Each : Function.Origins)
    Names[Each.Key] = {Each.Name, Each.Source};
  Names.erase(ownProbeKey(Function));

  std::map<NameAndSource, double> Inlined, Promoted;
  std::vector<double> Counts = blockCounts(Function);
  for (auto [Block, Count] : zip(Function.Blocks, Counts))
    for (const Probe &Each : Block.Probes) {
      ProbeLabel Label = ProbeLabel::unpack(Each.Label);
      if (const ProbeOrigin *Target = promotedTarget(Function.Origins, Each);
          Target && Label.Kind == ProbeLabel::Promotion)
        Promoted[{Target->Name, Target->Source}] += Count;
      bool IsEntry = Label.Kind == ProbeLabel::Block && Label.Number == 0;
      if (auto Found = Names.find(Each.Function); Found != Names.end())
        Inlined[Found->second] += IsEntry ? Count : 0;
    }
  return {largestFirst(Inlined), largestFirst(Promoted)};
}

} // namespace hotweave
