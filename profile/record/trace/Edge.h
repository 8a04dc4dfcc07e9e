// What a burst counts.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_EDGE_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_EDGE_H

#include "llvm/ADT/DenseMap.h"
#include <tuple>

namespace hotweave {

/// A taken branch, a return or a straight run. Its addresses are link-time
/// ones, as AddressProfile takes them.
struct TracedEdge {
  enum Kind : uint32_t { Jump, Return, Run };

  uint64_t From = 0, To = 0;
  /// The file's place in the catalog.
  uint32_t File = 0;
  Kind What = Jump;

  auto fields() const { return std::tie(From, To, File, What); }
  bool operator==(const TracedEdge &Other) const {
    return fields() == Other.fields();
  }
  bool operator<(const TracedEdge &Other) const {
    return fields() < Other.fields();
  }
};

} // namespace hotweave

template <> struct llvm::DenseMapInfo<hotweave::TracedEdge> {
  using TracedEdge = hotweave::TracedEdge;

  static TracedEdge getEmptyKey() { return {0, 0, ~0U}; }
  static TracedEdge getTombstoneKey() { return {0, 0, ~1U}; }
  /// Fibonacci hashing, since this runs for every simulated branch.
  static unsigned getHashValue(const TracedEdge &Key) {
    return (Key.From ^ Key.To << 24 ^ Key.What) * 0x9e3779b97f4a7c15 >> 40;
  }
  static bool isEqual(const TracedEdge &One, const TracedEdge &Other) {
    return One == Other;
  }
};

#endif
