// The one place where a profile's numbers are made safe to search and score.

#ifndef HOTWEAVE_LAYOUT_SEARCH_CLEANGRAPH_H
#define HOTWEAVE_LAYOUT_SEARCH_CLEANGRAPH_H

#include "layout/search/ExtTsp.h"

namespace hotweave::search {

/// Every node has a size, and every jump ran and joins two nodes that ran.
class CleanGraph {
public:
  struct Node {
    uint64_t Size;
    /// At least the sum of the edges into it, and of those out of it.
    uint64_t Count;
    /// The size, capped just beyond the longest jump that still scores. The cap
    /// changes no score, and keeps addresses from overflowing.
    int64_t Span;
  };
  struct Jump {
    uint32_t From;
    uint32_t To;
    /// Its score when it falls through.
    double FallThrough;
    /// What its score tends to as the jump gets shorter.
    double Near;
  };

  CleanGraph(const Graph &Input, const ExtTspSettings &Settings);

  /// \p Gap is the target's start less the source's end.
  double score(const Jump &Edge, int64_t Gap) const {
    double Used =
        static_cast<double>(Gap) * (Gap > 0 ? PerForward : PerBackward);
    return Gap == 0 ? Edge.FallThrough : Edge.Near * std::max(0.0, 1 - Used);
  }
  /// \p Order holds at least the nodes that ran.
  double score(llvm::ArrayRef<uint32_t> Order) const;

  std::vector<Node> Nodes;
  std::vector<Jump> Jumps;

private:
  /// The share of a jump's score that one byte of gap uses up.
  double PerForward;
  double PerBackward;
};

} // namespace hotweave::search

#endif
