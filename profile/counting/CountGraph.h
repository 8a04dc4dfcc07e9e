// Chooses the edges of a function that need a counter, and afterwards works out
// all the others from them. The method is Knuth's, as used by Ball and Larus in
// "Optimally profiling and tracing programs" (1994).
//
// As much flow leaves each node as enters it. So if every edge off a spanning
// tree has a counter, the edge to a leaf of the tree is the only unknown at
// that leaf, and the tree can be solved from its leaves inwards. A maximum
// spanning tree leaves the counters on the cheapest edges.
//
// One node stands for everything outside the function. A call may never return,
// as with `exit`, `longjmp` or an exception, or return twice, as with `fork`.
// A block with such a call has an edge to that node, which takes the
// difference:
//
//     start --> calls --> end --> the successors' starts
//                 |
//                 +--> outside, and the landing pad's start

#ifndef HOTWEAVE_PROFILE_COUNTING_COUNTGRAPH_H
#define HOTWEAVE_PROFILE_COUNTING_COUNTGRAPH_H

#include "llvm/ADT/ArrayRef.h"
#include <cstdint>
#include <vector>

namespace hotweave {

/// The nodes of one block. Only a block whose calls may not return has `Calls`.
enum class BlockPart : uint8_t { Start, Calls, End };
constexpr uint64_t BlockParts = 3, OutsideNode = 0;

constexpr uint64_t nodeOf(uint64_t BlockId, BlockPart Part) {
  return 1 + BlockId * BlockParts + uint64_t(Part);
}
constexpr uint64_t blockOf(uint64_t Node) { return (Node - 1) / BlockParts; }
constexpr BlockPart partOf(uint64_t Node) {
  return BlockPart((Node - 1) % BlockParts);
}

struct CountEdge {
  enum Kinds : uint8_t {
    Counted,
    /// On the spanning tree.
    Derived,
    /// No code can be put on it.
    Uncountable,
  };

  uint64_t From = 0, To = 0;
  Kinds Kind = Counted;
};

/// Turns the Counted edges of a maximum spanning tree into Derived ones.
/// \p Costs says what a counter on each edge would cost at run time.
void chooseSpanningTree(llvm::MutableArrayRef<CountEdge> Edges,
                        llvm::ArrayRef<double> Costs);

/// The count of every edge, given one counter for each Counted edge, in order.
/// The edge from a call that returned twice to the outside is negative.
///
/// Uncountable edges may form a cycle, as when two computed jumps share two
/// targets. What leaves each jump and what reaches each target is then still
/// exact, and the edges between them are given proportional shares.
std::vector<int64_t> solveCounts(llvm::ArrayRef<CountEdge> Edges,
                                 llvm::ArrayRef<uint64_t> Counters);

} // namespace hotweave

#endif
