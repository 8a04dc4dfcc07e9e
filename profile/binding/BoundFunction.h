// One function during binding: its decoded code, and the profile that counts
// at its addresses are added to.

#ifndef HOTWEAVE_PROFILE_BINDING_BOUNDFUNCTION_H
#define HOTWEAVE_PROFILE_BINDING_BOUNDFUNCTION_H

#include "profile/binary/Disassembler.h"
#include "profile/binding/BlockMap.h"
#include "llvm/ADT/DenseMap.h"

namespace hotweave {

class BoundFunction {
public:
  /// \p Named supplies the function's names. The constructor adds its graph,
  /// with every count at zero.
  BoundFunction(const PlacedFunction &Placed, const Disassembler &Decoder,
                FunctionProfile Named);

  /// Whether an instruction can start at \p Address.
  bool startsInstruction(uint64_t Address) const;
  /// Null where none starts or the bytes could not be decoded.
  const DecodedInstruction *instructionAt(uint64_t Address) const;
  /// Calls, and jumps that may leave the function.
  std::vector<DecodedInstruction> callSites() const;

  /// Where the block with this ID starts; nothing if it is not in the binary.
  std::optional<uint64_t> addressOf(uint64_t BlockId) const;
  /// Empty if the block has no code, or is not in the binary.
  llvm::ArrayRef<DecodedInstruction> codeOf(uint64_t BlockId) const;

  void addSamples(uint64_t Address, uint64_t Count);
  void addCall(uint64_t Address, const FunctionName &Callee, uint64_t Count);
  /// Returns false if control cannot go that way.
  bool addBranch(uint64_t From, uint64_t To, uint64_t Count);

  FunctionProfile Counts;

private:
  /// A block as it lies in the binary.
  struct Span {
    const PlacedBlock *Placed;
    /// The block's position in Counts.Blocks. Branch relaxation can add blocks
    /// after the plugin has run; such a block IsAdded, and takes the position
    /// of the block before it.
    size_t Owner = 0;
    bool IsAdded = false;
    llvm::SmallVector<DecodedInstruction, 4> Code;
    /// Where decoding stopped.
    uint64_t DecodedEnd = 0;
  };

  void decode(const Disassembler &Decoder);
  void buildGraph();
  std::vector<Successor> decodedSuccessors(size_t Position) const;
  void linkIndirectJumps();
  const Span *spanOf(uint64_t BlockId) const;
  const Span &spanAt(uint64_t Address) const;
  uint64_t offsetInOwner(uint64_t Address) const;
  uint64_t skipRelaxation(uint64_t Address) const;
  bool isTransparent(size_t Block) const;
  bool addPath(size_t From, uint64_t To, uint64_t Count, unsigned Depth);

  const PlacedFunction &Placed;
  /// Sorted by address.
  std::vector<Span> Spans;
  /// For each of Counts.Blocks; null if the block is no longer in the binary.
  std::vector<const Span *> SpanOfBlock;
  llvm::DenseMap<uint64_t, size_t> BlockById;
};

} // namespace hotweave

#endif
