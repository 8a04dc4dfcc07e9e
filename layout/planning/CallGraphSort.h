// Orders the functions of a call graph by cache-directed sort, the algorithm
// that BOLT and lld use. Each function starts as a chain of its own, and the
// two chains that gain most from lying side by side are joined, until no pair
// gains. The gain rewards short calls, and chains whose functions are about
// equally hot.
//
// The objective and its constants are those of LLVM's
// computeCacheDirectedLayout. That function scores all of a chain's neighbours
// again after each merge, and searches them linearly, so it takes quadratic
// time on a function with many callers or callees. This one takes O(n log n)
// time for n calls, whatever the graph's shape.

#ifndef HOTWEAVE_LAYOUT_PLANNING_CALLGRAPHSORT_H
#define HOTWEAVE_LAYOUT_PLANNING_CALLGRAPHSORT_H

#include "layout/Graph.h"

namespace hotweave {

/// A node is a function, and an edge is one call site's calls to one target.
struct CallGraph : Graph {
  /// For each edge, the bytes from the caller's start to the call.
  std::vector<uint64_t> CallOffsets;
};

/// Returns every node once. Any sizes and counts are allowed, and the result is
/// the same on every machine.
std::vector<uint32_t> sortCallGraph(CallGraph Calls);

} // namespace hotweave

#endif
