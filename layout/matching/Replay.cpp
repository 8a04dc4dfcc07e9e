// This is belief propagation over the old graph. Each old node knows where in
// the new graph its runs are when they leave it, and hands that on along its
// edges in proportion to their counts.

#include "layout/matching/Replay.h"
#include "layout/counts/Inference.h"
#include "layout/matching/Landmarks.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/STLExtras.h"
#include <map>

using namespace llvm;

namespace hotweave {

/// The first sweep knows nothing of what comes round a loop.
static constexpr unsigned Sweeps = 3;
/// The places that are kept for one old node.
static constexpr size_t MaxPlaces = 8;
/// The weight of the replayed counts, where the paired ones have 1.
static constexpr double Weight = 20;

namespace {

class Replay {
public:
  Replay(const FunctionProfile &Old, const FunctionProfile &New,
         const FlowGraph &NewFlow)
      : OldFlow(flowOf(Old)), Marks(sharedLandmarks(Old, New)),
        Unique{uniquePlaces(Marks[0]), uniquePlaces(Marks[1])},
        Ways(NewFlow, Marks[1]), Leaving(OldFlow.Nodes.size()),
        Crossings(NewFlow.Edges.size()) {}

  /// Returns a count for each new edge.
  std::vector<double> run() {
    std::vector<uint32_t> Order = OldFlow.forwardOrder();
    for (unsigned Sweep = 0; Sweep < Sweeps; ++Sweep) {
      fill(Crossings, 0);
      for (uint32_t Node : Order)
        if (OldFlow.Nodes[Node].Count)
          visit(Node);
    }
    return Crossings;
  }

private:
  /// How many runs are at each place of the new graph.
  using Runs = std::map<Place, double>;
  /// The same as shares of all runs, the largest first.
  using Shares = SmallVector<std::pair<Place, double>, 1>;

  /// Moves \p Before past \p Goal. Runs that find no way to it wait where they
  /// are, since that copy may have lost its probe. A goal with one copy in each
  /// build is an anchor, where \p All runs are found again.
  Runs advance(const Runs &Before, Landmark Goal, double All) {
    Runs After;
    for (const auto &At : Before) {
      std::optional<Place> End = Ways.walk(
          At.first, Goal, [&](uint32_t Jump) { Crossings[Jump] += At.second; });
      After[End.value_or(At.first)] += At.second;
    }
    if (Unique[0].contains(Goal) && Unique[1].contains(Goal))
      return {{Unique[1].at(Goal), All}};
    return After;
  }

  void visit(uint32_t Node) {
    Runs Now;
    double All = 0;
    if (Node == 0)
      All = Now[{}] = std::max<double>(OldFlow.EntryCount, 1);
    for (uint32_t Position : OldFlow.In[Node]) {
      const Graph::Edge &Jump = OldFlow.Edges[Position];
      if (!Jump.Count || !Leaving[Jump.From])
        continue;
      All += Jump.Count;
      for (auto [At, Share] : *Leaving[Jump.From])
        Now[At] += Share * Jump.Count;
    }
    // No recorded edge leads to a landing pad.
    if (All == 0)
      All = OldFlow.Nodes[Node].Count;
    for (Landmark Goal : Marks[0][Node])
      Now = advance(Now, Goal, All);

    Shares &Result = Leaving[Node].emplace(Now.begin(), Now.end());
    stable_sort(Result, [](auto &A, auto &B) { return A.second > B.second; });
    Result.truncate(std::min(Result.size(), MaxPlaces));
    for (double &Share : make_second_range(Result))
      Share /= All;
  }

  const FlowGraph OldFlow;
  /// These two are of the old build, and of the new.
  const std::array<Landmarks, 2> Marks;
  const std::array<DenseMap<Landmark, Place>, 2> Unique;
  Wayfinder Ways;
  /// For each old node that has been visited.
  std::vector<std::optional<Shares>> Leaving;
  std::vector<double> Crossings;
};

} // namespace

void addReplayedCounts(FlowGraph &Flow, const FunctionProfile &Old,
                       const FunctionProfile &New) {
  std::vector<double> Crossings = Replay(Old, New, Flow).run();
  for (auto [Jump, Count] : zip_equal(Flow.Edges, Crossings))
    addCount(Jump.Count, toCount(Weight * Count));
  uint64_t Entries = toCount(Weight * Flow.EntryCount);
  addCount(Flow.EntryCount, Entries);
  addCount(Flow.Nodes.front().Count, Entries);
  Flow.raiseNodeCounts();
}

} // namespace hotweave
