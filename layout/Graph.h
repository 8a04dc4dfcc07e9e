// A function's control-flow graph as the layout algorithms see it.

#ifndef HOTWEAVE_LAYOUT_GRAPH_H
#define HOTWEAVE_LAYOUT_GRAPH_H

#include <cstdint>
#include <vector>

namespace hotweave {

/// Nodes are numbered in their present order; node 0 is the entry.
struct Graph {
  struct Node {
    uint64_t Size = 0;
    uint64_t Count = 0;
  };
  struct Edge {
    uint32_t From = 0;
    uint32_t To = 0;
    uint64_t Count = 0;
  };

  std::vector<Node> Nodes;
  /// Edges that never ran belong here too: they tell a branch from a jump.
  std::vector<Edge> Edges;

  /// Raises each node's count to the sums of the edges into and out of it.
  void raiseNodeCounts();
};

} // namespace hotweave

#endif
