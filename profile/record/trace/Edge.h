// What a burst counts.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_EDGE_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_EDGE_H

#include "llvm/ADT/DenseMap.h"
#include <tuple>

namespace hotweave {

/// A taken branch or a return, with the straight run of code that led to it.
/// Its addresses are link-time ones, as AddressProfile takes them.
struct TracedEdge {
  /// A Run ends in no branch that is counted.
  enum Kind : uint8_t { Jump, Return, Run };

  uint64_t From = 0, To = 0;
  /// The file's place in the catalog.
  uint32_t File = 0;
  /// How many bytes before From the run began.
  uint32_t RunLength : 30;
  uint32_t What : 2;

  TracedEdge withoutRun() const { return {From, To, File, 0, What}; }
  std::tuple<uint64_t, uint64_t, uint32_t, uint32_t> fields() const {
    return {From, To, File, RunLength << 2 | What};
  }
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

  static TracedEdge getEmptyKey() { return {0, 0, ~0U, 0, 0}; }
  static TracedEdge getTombstoneKey() { return {0, 0, ~1U, 0, 0}; }
  /// Fibonacci hashing, since this runs for every simulated branch.
  static unsigned getHashValue(const TracedEdge &Key) {
    return (Key.From ^ Key.To << 24 ^ uint64_t(Key.RunLength) << 12) *
               0x9e3779b97f4a7c15 >>
           40;
  }
  static bool isEqual(const TracedEdge &One, const TracedEdge &Other) {
    return One == Other;
  }
};

#endif
