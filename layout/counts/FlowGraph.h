// A function's control-flow graph, with counts and each node's edges.
// Inference.h fills in the counts.

#ifndef HOTWEAVE_LAYOUT_COUNTS_FLOWGRAPH_H
#define HOTWEAVE_LAYOUT_COUNTS_FLOWGRAPH_H

#include "layout/Graph.h"
#include "profile/Profile.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/raw_ostream.h"
#include <unordered_map>

namespace hotweave {

/// Node N is the profile's block N. Edges to landing pads are left out: the
/// unwinder takes them, so no order makes them cheaper.
struct FlowGraph : Graph {
  /// Takes the shape and sizes; every count is zero.
  explicit FlowGraph(const FunctionProfile &Function);

  /// Nodes in reverse post-order: those that the entry reaches, then the rest.
  std::vector<uint32_t> forwardOrder() const;

  uint64_t EntryCount = 0;
  /// Each node's edges, as positions in Edges.
  std::vector<llvm::SmallVector<uint32_t, 2>> Out, In;
  /// Each edge's position among its block's Successors.
  std::vector<uint32_t> SuccessorPosition;
  /// The compiler's guess for each edge, positive and summing to 1 at a node.
  std::vector<double> Probability;
  std::vector<bool> IsLandingPad;
};

/// The node of each of \p Function's block IDs.
std::unordered_map<uint64_t, uint32_t>
nodesById(const FunctionProfile &Function);

} // namespace hotweave

#endif
