// One function as an absorbing Markov chain, fitted to its samples by gradient
// descent on a robust Poisson loss. In these files the loss is "the misfit" and
// its gradient "the slope".

#ifndef HOTWEAVE_LAYOUT_COUNTS_FUNCTIONMODEL_H
#define HOTWEAVE_LAYOUT_COUNTS_FUNCTIONMODEL_H

#include "layout/counts/FlowGraph.h"
#include "layout/counts/VisitSolver.h"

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
  /// Adds to the gradient, for evidence from outside the function.
  void addSlopeAtNode(uint32_t Node, double PerCount) {
    Slopes[Node] += PerCount;
  }
  void addSlopeAtEntry(double PerLogCount) { EntrySlope += PerLogCount; }
  /// Takes one step of gradient descent in every unknown.
  void improve();

  /// The graph, with the counts of any branch records.
  const FlowGraph &recorded() const { return Flow; }
  double entries() const { return Entries; }
  double nodeCount(uint32_t Node) const { return Counts[Node]; }
  double edgeCount(uint32_t Edge) const {
    return Counts[Flow.Edges[Edge].From] * Odds[Edge];
  }

private:
  /// A parameter trained by Rprop (resilient backpropagation), which uses only
  /// the gradient's sign: the step grows while the sign holds, and halves when
  /// it flips. Gradients here differ by many orders of magnitude, so no one
  /// learning rate would do.
  struct Unknown {
    double Log = 0;
    float Step = 0.3F, LastSlope = 0;
    void descend(double Slope);
  };
  /// A block's damped samples, on its first instruction (the head) and on the
  /// others (the body).
  struct Evidence {
    double Head = 0, Body = 0, BodyWidth = 0;
  };

  void gatherEvidence(const FunctionProfile &Function, double SampleWeight);
  void choosePriors();
  void addSampleSlopes(std::vector<double> &EdgeSlopes);

  FlowGraph Flow;
  VisitSolver Solver;
  std::vector<Evidence> Seen;
  /// For each edge: its prior probability, how much an arrival by it slows the
  /// target's first instruction, and its present probability.
  std::vector<double> Prior, ArrivalCost, Odds;
  /// For each node: the weight of its Dirichlet prior, in samples.
  std::vector<double> PriorStrength;
  /// A node's Odds are the softmax of its edges' logits.
  std::vector<Unknown> EdgeLogits;
  /// The entry, then the landing pads and other nodes that no edge leads to.
  std::vector<std::pair<uint32_t, Unknown>> Roots;
  std::vector<double> Counts, Slopes;
  double Entries = 0, EntrySlope = 0;
};

} // namespace hotweave

#endif
