// The chains of a search in progress, and the ways to splice two into one.

#ifndef HOTWEAVE_LAYOUT_SEARCH_CHAINSET_H
#define HOTWEAVE_LAYOUT_SEARCH_CHAINSET_H

#include "layout/search/CleanGraph.h"
#include "llvm/ADT/SmallVector.h"
#include <array>

namespace hotweave::search {

constexpr uint32_t None = ~uint32_t(0);
constexpr uint32_t EntryNode = 0;

/// A host chain is cut into a front and a back, and a guest chain stays whole.
enum Piece : uint8_t { Front, Back, Guest };
using Arrangement = std::array<Piece, 3>;

struct Splice {
  uint32_t HostChain = None;
  uint32_t GuestChain = None;
  /// The first node of the back piece. If this is None, the host is not cut,
  /// and the guest follows it.
  uint32_t Cut = None;
  Arrangement Pieces = {Front, Back, Guest};
  double Gain = 0;
};

/// Starts with one chain for each node that ran. Chains are linked lists whose
/// addresses may start anywhere, so joining two renumbers only the smaller
/// (union by size).
class ChainSet {
public:
  struct Place {
    int64_t Start = 0;
    uint32_t Owner = None;
    uint32_t Next = None;
  };
  struct Run {
    /// None once the chain has been spliced into another.
    uint32_t Head;
    uint32_t Tail;
    int64_t Begin;
    int64_t End;
    uint64_t Count;
    uint64_t Size;
    /// The number of its nodes and of the jumps that touch them, which measures
    /// the work of absorbing this chain into another.
    size_t Bulk = 1;
    /// The jumps between its nodes, without self-loops.
    llvm::SmallVector<uint32_t, 4> Inner;

    int64_t length() const { return End - Begin; }
    std::optional<Density> density() const { return Density::of(Count, Size); }
  };

  explicit ChainSet(const CleanGraph &Clean);

  const Place &place(uint32_t Node) const { return Places[Node]; }
  const Run &operator[](uint32_t Id) const { return Runs[Id]; }
  size_t size() const { return Runs.size(); }
  /// The distance from the jump's source block's end to its target's start,
  /// with each measured in its own chain's addresses.
  int64_t gap(const CleanGraph::Jump &Edge) const {
    return Places[Edge.To].Start - Places[Edge.From].Start -
           Clean.Nodes[Edge.From].Span;
  }

  /// Joins two chains, and returns the ID that the joined chain keeps.
  /// \p Between lists the jumps between them.
  uint32_t apply(const Splice &Plan, llvm::ArrayRef<uint32_t> Between);

  /// The living chains, in no particular order.
  std::vector<Chain> chains() const;

private:
  void concatenate(const Splice &Plan, uint32_t Kept);
  void rearrange(const Splice &Plan, uint32_t Kept);
  int64_t renumber(uint32_t Head, uint32_t Owner, int64_t Start);

  const CleanGraph &Clean;
  std::vector<Place> Places;
  std::vector<Run> Runs;
};

} // namespace hotweave::search

#endif
