// The search from end to end: clean the graph, merge what ran into chains,
// polish them, sort them by density, and put what never ran last.

#include "layout/search/ExtTsp.h"
#include "layout/search/GreedyMerge.h"
#include "layout/search/Polish.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace hotweave {
namespace {

using search::CleanGraph;

void sortByDensity(std::vector<Chain> &Chains) {
  llvm::sort(Chains, [](const Chain &A, const Chain &B) {
    uint32_t HeadA = A.Nodes.front(), HeadB = B.Nodes.front();
    if (HeadA == 0 || HeadB == 0 || A.Heat == B.Heat)
      return HeadA < HeadB;
    return B.Heat < A.Heat;
  });
}

/// The nodes that ran, in the input's order. Leaving the others out shortens
/// jumps and breaks no fall-through, so it scores at least as the input does.
Chain keepInputOrder(const CleanGraph &Clean) {
  Chain Ran;
  Ran.Nodes.reserve(Clean.Nodes.size());
  uint64_t Count = 0, Size = 0;
  for (uint32_t Id = 0; Id < Clean.Nodes.size(); ++Id) {
    if (Clean.Nodes[Id].Count == 0)
      continue;
    Ran.Nodes.push_back(Id);
    addCount(Count, Clean.Nodes[Id].Count);
    addCount(Size, Clean.Nodes[Id].Size);
  }
  Ran.Heat = Density::of(Count, Size);
  return Ran;
}

std::vector<Chain> orderWhatRan(const CleanGraph &Clean,
                                const ExtTspSettings &Settings) {
  Chain Unchanged = keepInputOrder(Clean);
  if (Unchanged.Nodes.empty())
    return {};
  std::vector<Chain> Chains =
      search::mergeGreedily(Clean, Settings.MaxDensityRatio);
  search::polishChains(Clean, Chains);
  sortByDensity(Chains);
  if (Clean.score(concatenate(Chains)) < Clean.score(Unchanged.Nodes))
    Chains.assign(1, Unchanged);
  return Chains;
}

} // namespace

std::vector<Chain> computeChains(const Graph &Input,
                                 const ExtTspSettings &Settings) {
  if (Input.Nodes.empty())
    return {};
  CleanGraph Clean(Input, Settings);
  std::vector<Chain> Chains = orderWhatRan(Clean, Settings);
  if (Clean.Nodes.front().Count == 0)
    Chains.insert(Chains.begin(), Chain{{0}, std::nullopt});

  Chain Cold;
  Cold.Nodes.reserve(Clean.Nodes.size());
  for (uint32_t Id = 1; Id < Clean.Nodes.size(); ++Id)
    if (Clean.Nodes[Id].Count == 0)
      Cold.Nodes.push_back(Id);
  if (!Cold.Nodes.empty())
    Chains.push_back(std::move(Cold));
  return Chains;
}

std::vector<uint32_t> concatenate(ArrayRef<Chain> Chains) {
  std::vector<uint32_t> Order;
  for (const Chain &Part : Chains)
    append_range(Order, Part.Nodes);
  return Order;
}

double scoreOrder(const Graph &Input, ArrayRef<uint32_t> Order,
                  const ExtTspSettings &Settings) {
  return CleanGraph(Input, Settings).score(Order);
}

} // namespace hotweave
