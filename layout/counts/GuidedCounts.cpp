// A guide's second opinion on a stale function. The constants were fitted on
// an edited PostgreSQL and on SQLite, against recordings of the new builds.

#include "layout/counts/Inference.h"
#include "layout/counts/VisitSolver.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace hotweave {

/// Beside the matched counts, which tell a function's inlined copies apart.
static constexpr double GuideWeight = 0.4;
/// The guide's word on rarer blocks would only dilute the hot part.
static constexpr double MinRunsPerEntry = 0.03;
/// Ends a loop that the odds never leave.
static constexpr double Damping = 0.9999;
/// Leaves room for fractions of a record.
static constexpr double Scale = 1000;

void addGuidedCounts(FlowGraph &Flow, const FunctionProfile &Function) {
  std::vector<double> Odds, Visits(Flow.Nodes.size());
  for (auto [Jump, Position] : zip(Flow.Edges, Flow.SuccessorPosition))
    Odds.push_back(Damping *
                   Function.Blocks[Jump.From].Successors[Position].Probability /
                   CertainProbability);
  VisitSolver Solver(Flow);
  Solver.setProbabilities(Odds);
  Visits.front() = 1;
  Solver.spreadForward(Visits);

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
