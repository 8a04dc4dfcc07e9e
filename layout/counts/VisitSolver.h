// How often each block runs, given the probability of each edge: the expected
// visits of an absorbing Markov chain. They solve the linear system
//   visits(B) = entries(B) + sum over edges A->B of visits(A) * probability.

#ifndef HOTWEAVE_LAYOUT_COUNTS_VISITSOLVER_H
#define HOTWEAVE_LAYOUT_COUNTS_VISITSOLVER_H

#include "layout/Graph.h"
#include "llvm/ADT/ArrayRef.h"

namespace hotweave {

/// Sparse LU factorisation, done on the graph: eliminating a node joins each of
/// its predecessors to each successor by a "bypass" (the fill-in). The order is
/// planned once and replayed for each set of probabilities. It is exact for
/// loops of any shape, but drops the fill-in, and so some flow, on a graph too
/// dense to solve in linear time.
class VisitSolver {
public:
  explicit VisitSolver(const Graph &Shape);

  /// Takes one probability for each edge.
  void setProbabilities(llvm::ArrayRef<double> Probabilities);
  /// Turns each node's entries from outside into its visits.
  void spreadForward(llvm::MutableArrayRef<double> Values) const;
  /// Solves the transposed system: turns the cost of one visit to each node
  /// into the expected cost of all that follows from one.
  void spreadBackward(llvm::MutableArrayRef<double> Values) const;

private:
  /// An edge at a node that is being eliminated: its other end and its weight.
  struct Link {
    uint32_t Node, Weight;
  };
  /// Links[Begin, Middle) come into Node, and Links[Middle, End) leave it.
  struct Step {
    uint32_t Node, Begin, Middle, End;
    /// Where the weights of the edges that bypass Node start in Bypasses.
    uint32_t FirstBypass;
    bool IsDropped;
  };

  llvm::ArrayRef<Link> into(const Step &Each) const;
  llvm::ArrayRef<Link> outOf(const Step &Each) const;

  std::vector<Step> Steps;
  std::vector<Link> Links;
  std::vector<uint32_t> Bypasses, WeightOfEdge;
  /// Weight N starts as node N's edge to itself, and becomes its repeat count.
  std::vector<double> Weights;
};

} // namespace hotweave

#endif
