// What a counting build says about each function, so that its counters can be
// turned into a profile of the code as it would be without them.

#ifndef HOTWEAVE_PROFILE_COUNTING_COUNTTABLE_H
#define HOTWEAVE_PROFILE_COUNTING_COUNTTABLE_H

#include "profile/counting/CountGraph.h"
#include "llvm/Support/Error.h"

namespace hotweave {

/// Not loaded at run time. Each table is, in little-endian order:
///
///   the addresses of the function and of its first counter   8 bytes each
///   what writeCountTable writes
///   the Offset of each insertion                             4 bytes each
constexpr llvm::StringLiteral CountTableSection = ".hotweave_counts";
/// Its name after a link with `Hotweave.ld`.
constexpr llvm::StringLiteral LinkedCountTableSection =
    ".debug.hotweave_counts";

/// Instructions that were put into one of the function's own blocks.
struct Insertion {
  uint64_t BlockId = 0;
  uint64_t Instructions = 0;
  /// Bytes from the block's start.
  uint64_t Offset = 0;
};

struct CountTable {
  uint64_t Address = 0, CountersAddress = 0;
  std::vector<CountEdge> Edges;
  std::vector<Insertion> Insertions;

  size_t counters() const;
};

/// Writes all but the addresses and offsets, which are not yet known.
void writeCountTable(const CountTable &Table, llvm::raw_ostream &Out);
llvm::Expected<std::vector<CountTable>>
readCountTables(llvm::StringRef Section);

} // namespace hotweave

#endif
