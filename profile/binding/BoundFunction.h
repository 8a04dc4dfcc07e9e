// One function during binding: its decoded code, and the profile that counts
// at its addresses are added to. In a counting build, the profile's sizes and
// offsets leave out the code that counts.

#ifndef HOTWEAVE_PROFILE_BINDING_BOUNDFUNCTION_H
#define HOTWEAVE_PROFILE_BINDING_BOUNDFUNCTION_H

#include "profile/binary/Disassembler.h"
#include "profile/binding/BlockMap.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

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
  bool isCountingCode(uint64_t Address) const {
    return CountingCode.contains(Address);
  }
  /// The ID of the block that \p Address belongs to.
  uint64_t blockAt(uint64_t Address) const;
  /// The Call::Offset of the call at \p Address.
  uint64_t callOffset(uint64_t Address) const;
  /// The code of the block at \p Address, if that was added after the function
  /// was described and only leads on to another; otherwise empty.
  llvm::ArrayRef<DecodedInstruction> detourAt(uint64_t Address) const;
  /// Follows any detours from \p Address to the block that they lead to.
  uint64_t skipDetours(uint64_t Address) const;

  void addSamples(uint64_t Address, uint64_t Count);
  void addCall(uint64_t Address, const FunctionName &Callee, uint64_t Count);
  /// Returns false if control cannot go that way.
  bool addBranch(uint64_t From, uint64_t To, uint64_t Count);

  FunctionProfile Counts;

private:
  /// A block as it lies in the binary.
  struct Span {
    const PlacedBlock *Placed;
    /// The block's position in Counts.Blocks. Counting and branch relaxation
    /// add blocks that the note lacks. Such a block IsAdded, and takes the
    /// position of the block before it.
    size_t Owner = 0;
    bool IsAdded = false;
    llvm::SmallVector<DecodedInstruction, 4> Code;
    /// Where decoding stopped.
    uint64_t DecodedEnd = 0;
  };

  void decode(const Disassembler &Decoder);
  void findCountingCode();
  void buildGraph();
  std::vector<Successor> decodedSuccessors(size_t Position) const;
  void linkIndirectJumps();
  const Span *spanOf(uint64_t BlockId) const;
  const Span &spanAt(uint64_t Address) const;
  uint64_t offsetInOwner(uint64_t Address) const;
  bool isTransparent(size_t Block) const;
  bool addPath(size_t From, uint64_t To, uint64_t Count, unsigned Depth);

  const PlacedFunction &Placed;
  /// Sorted by address.
  std::vector<Span> Spans;
  /// For each of Counts.Blocks; null if the block is no longer in the binary.
  std::vector<const Span *> SpanOfBlock;
  llvm::DenseMap<uint64_t, size_t> BlockById;
  /// The addresses of the instructions that count.
  llvm::DenseSet<uint64_t> CountingCode;
};

} // namespace hotweave

#endif
