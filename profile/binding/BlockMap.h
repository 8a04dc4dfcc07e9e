// Where each function's blocks lie in a linked binary, from LLVM's block map
// and the plugin's notes.

#ifndef HOTWEAVE_PROFILE_BINDING_BLOCKMAP_H
#define HOTWEAVE_PROFILE_BINDING_BLOCKMAP_H

#include "profile/binary/Binary.h"
#include "profile/binding/Note.h"
#include "profile/counting/CountTable.h"
#include <optional>

namespace hotweave {

struct PlacedBlock {
  uint64_t Id = 0;
  uint64_t Address = 0;
  uint64_t Size = 0;
  uint64_t Flags = 0;
  /// Empty unless the map was written with `-pgo-analysis-map=br-prob`.
  std::vector<Successor> Successors;

  uint64_t end() const { return Address + Size; }
};

struct PlacedFunction {
  uint64_t Address = 0;
  /// Every symbol at the function's start; never empty.
  llvm::ArrayRef<FunctionSymbol> Symbols;
  /// In layout order, cold part last. Without a map, one block covers it all.
  std::vector<PlacedBlock> Blocks;
  /// How many of the blocks lie in the part that holds the entry.
  size_t EntryPartBlocks = 0;
  bool IsMapped = false;
  bool HasSuccessors = false;
  std::optional<PackedNote> Note;
  /// Set if the function has counters.
  std::optional<CountTable> Counting;
};

/// Whether \p File was made with `hotweave flags --count`, stripped or not.
bool isCountingBuild(const Binary &File);
/// Whether \p File has a block map and symbols. This decodes neither.
bool hasMappedCode(const Binary &File);

class BlockMap {
public:
  static llvm::Expected<BlockMap> read(const Binary &File);

  /// Sorted by address. Functions that the map leaves out are here too.
  llvm::ArrayRef<PlacedFunction> functions() const { return Functions; }
  /// The position of the function that has a part at \p Address.
  std::optional<size_t> find(uint64_t Address) const;
  bool hasMappedFunctions() const;

private:
  struct Part {
    uint64_t Begin, End;
    size_t Function;
  };

  void indexParts();

  std::vector<PlacedFunction> Functions;
  std::vector<Part> Parts;
};

} // namespace hotweave

#endif
