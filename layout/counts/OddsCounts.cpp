// Counts that follow from branch probabilities alone. Those are the compiler's
// guesses, or a guide's measurements if the function was compiled with one.

#include "layout/counts/Inference.h"
#include "layout/counts/VisitSolver.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace hotweave {

/// How often each block runs in \p Entries calls, given each edge's \p Odds.
static std::vector<double> visitsOf(const FlowGraph &Flow,
                                    ArrayRef<double> Odds, double Entries) {
  VisitSolver Solver(Flow);
  Solver.setProbabilities(Odds);
  std::vector<double> Visits(Flow.Nodes.size());
  Visits.front() = Entries;
  Solver.spreadForward(Visits);
  return Visits;
}

/// An edge is taken never to run if its probability is below this fraction of
/// an even split, as after `__builtin_expect` or before a call that aborts.
static constexpr double ImplausibleOdds = 0.002;
/// A guessed loop runs at most this many times for each entry, so that it does
/// not outweigh code that was measured.
static constexpr double MostGuessedRuns = 4;

FlowGraph guessedFlow(const FunctionProfile &Function) {
  FlowGraph Flow(Function);
  Flow.Nodes.front().Count = Flow.EntryCount = Function.EntryCount;
  std::vector<double> Visits =
      visitsOf(Flow, Flow.Probability, Function.EntryCount);
  std::vector<bool> IsPlausible(Flow.Nodes.size());
  IsPlausible.front() = true;
  for (uint32_t Node : Flow.forwardOrder())
    for (uint32_t Position : Flow.Out[Node]) {
      Graph::Edge &Jump = Flow.Edges[Position];
      double Odds = Flow.Probability[Position];
      if (!IsPlausible[Node] || Odds * Flow.Out[Node].size() < ImplausibleOdds)
        continue;
      IsPlausible[Jump.To] = true;
      Jump.Count = std::max<uint64_t>(
          toCount(std::min(Visits[Node], MostGuessedRuns * Flow.EntryCount) *
                  Odds),
          1);
    }
  Flow.raiseNodeCounts();
  return Flow;
}

// The next two constants were fitted on PostgreSQL and five smaller programs,
// against recordings of the new builds.

/// The weight of the guide's counts beside the matched ones. It is the smaller
/// part because a guide cannot tell a function's inlined copies apart.
static constexpr double GuideWeight = 0.1;
/// Rarer blocks get nothing from the guide, since they would only dilute the
/// function's hot part.
static constexpr double MinRunsPerEntry = 0.1;
/// Each edge loses a little flow, so that a loop with no likely exit ends.
static constexpr double Damping = 0.9999;
/// All counts are multiplied by this, so that fractions are not rounded away.
static constexpr double Scale = 1000;

void addGuidedCounts(FlowGraph &Flow, const FunctionProfile &Function) {
  std::vector<double> Odds;
  for (auto [Jump, Position] : zip(Flow.Edges, Flow.SuccessorPosition))
    Odds.push_back(Damping *
                   Function.Blocks[Jump.From].Successors[Position].Probability /
                   CertainProbability);
  std::vector<double> Visits = visitsOf(Flow, Odds, 1);

  double Matched = 0;
  for (const Graph::Node &Each : Flow.Nodes)
    Matched += Each.Count;
  double Entries = GuideWeight * Matched / sum_of(Visits);
  auto Add = [&](uint64_t &Count, double Runs) {
    Count = toCount(Scale *
                    (Count + (Runs < MinRunsPerEntry ? 0 : Runs * Entries)));
  };
  Add(Flow.EntryCount, 1);
  for (auto [Node, Runs] : zip(Flow.Nodes, Visits))
    Add(Node.Count, Runs);
  for (auto [Jump, Chance] : zip(Flow.Edges, Odds))
    Add(Jump.Count, Visits[Jump.From] * Chance);
}

} // namespace hotweave
