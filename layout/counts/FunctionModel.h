// One function as a Markov chain, fitted to the samples that it caught.

#ifndef HOTWEAVE_LAYOUT_COUNTS_FUNCTIONMODEL_H
#define HOTWEAVE_LAYOUT_COUNTS_FUNCTIONMODEL_H

#include "layout/counts/FlowGraph.h"
#include "layout/counts/VisitSolver.h"

#include <cstdlib>
#define TUNE(Name, Value)                                                      \
  static const double Name = getenv(#Name) ? atof(getenv(#Name)) : Value

namespace hotweave {

/// The unknowns are how often the function is entered and each branch's odds.
/// Counts follow from them, so they always balance. The unit of a count is the
/// number of runs in which an instruction catches about one sample.
class FunctionModel {
public:
  /// \p Function must have a block. Each sample counts as \p SampleWeight.
  FunctionModel(const FunctionProfile &Function, double SampleWeight);

  /// Computes the counts from the present unknowns.
  void predict();
  /// Adds to the slope of the misfit, for evidence from outside the function.
  void addSlopeAtNode(uint32_t Node, double PerCount) {
    Slopes[Node] += PerCount;
  }
  void addSlopeAtEntry(double PerLogCount) { EntrySlope += PerLogCount; }
  /// Moves each unknown down the slope of the misfit.
  void improve();

  /// The graph, with the counts of any branch records.
  const FlowGraph &recorded() const { return Flow; }
  double entries() const { return Entries; }
  double nodeCount(uint32_t Node) const { return Counts[Node]; }
  double edgeCount(uint32_t Edge) const {
    return Counts[Flow.Edges[Edge].From] * Odds[Edge];
  }

private:
  /// Follows the sign of its slope, with steps that grow while that holds. The
  /// slopes here differ by many orders of magnitude.
  struct Unknown {
    double Log = 0;
    float Step = 0.3F, LastSlope = 0;
    void descend(double Slope);
  };
  /// What a block's samples say, with outliers damped.
  struct Evidence {
    double Head = 0, Body = 0, BodyWidth = 0;
  };

  void gatherEvidence(const FunctionProfile &Function, double SampleWeight);
  void choosePriors();
  void addSampleSlopes(std::vector<double> &EdgeSlopes);

  FlowGraph Flow;
  VisitSolver Solver;
  std::vector<Evidence> Seen;
  /// For each edge: what to believe without samples, how much an arrival by it
  /// slows the target's first instruction, and its present probability.
  std::vector<double> Prior, ArrivalCost, Odds;
  std::vector<double> PriorStrength;
  std::vector<Unknown> EdgeLogits;
  /// The entry, then the landing pads and other nodes that no edge leads to.
  std::vector<std::pair<uint32_t, Unknown>> Roots;
  std::vector<double> Counts, Slopes;
  double Entries = 0, EntrySlope = 0;
};

} // namespace hotweave

#endif
