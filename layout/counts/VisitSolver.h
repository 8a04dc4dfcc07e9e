// How often each block runs, given the probability of each edge.

#ifndef HOTWEAVE_LAYOUT_COUNTS_VISITSOLVER_H
#define HOTWEAVE_LAYOUT_COUNTS_VISITSOLVER_H

#include "layout/Graph.h"
#include "llvm/ADT/ArrayRef.h"

namespace hotweave {

/// Gaussian elimination on the graph, planned once and replayed for each set of
/// probabilities. It is exact for loops of any shape. Only on a graph too dense
/// to solve in linear time does it lose some flow.
class VisitSolver {
public:
  explicit VisitSolver(const Graph &Shape);

  /// Takes one probability for each edge.
  void setProbabilities(llvm::ArrayRef<double> Probabilities);
  /// Turns each node's entries from outside into its visits.
  void spreadForward(llvm::MutableArrayRef<double> Values) const;
  /// Turns the cost of one visit to each node into the expected cost of all
  /// that follows from one.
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
