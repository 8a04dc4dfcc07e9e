// Puts a new block on an edge, for a counter that fits neither of its ends.

#ifndef HOTWEAVE_PASSES_COUNT_EDGESPLITTER_H
#define HOTWEAVE_PASSES_COUNT_EDGESPLITTER_H

#include "llvm/CodeGen/MachineFunction.h"

namespace hotweave {

class EdgeSplitter {
public:
  using Block = llvm::MachineBasicBlock;

  /// If \p MayMoveCode, LLVM can write unwind rules for a block in any place,
  /// so new blocks go out of the way of the other edges.
  EdgeSplitter(llvm::MachineFunction &MF, bool MayMoveCode);

  enum class Way {
    /// From a call or from `asm goto`, and not from the block's end.
    SideExit,
    FallThrough,
    /// By a direct jump, or by a jump table that only this block uses.
    Jump,
    /// By a jump whose target cannot be changed.
    Computed,
  };
  Way wayOf(Block &From, const Block &To) const;

  /// The way must be FallThrough or Jump. Returns the new block.
  Block &split(Block &From, Block &To);

private:
  /// A block that ends in an indirect jump.
  struct Dispatch {
    /// The jump tables that it may use.
    llvm::SmallVector<unsigned, 1> Tables;
    bool SharesTables = false;
  };

  bool isInTable(const Block &Target, const Dispatch &Source) const;
  Block &placeAfter(Block &From, bool IsFallThrough);

  llvm::MachineFunction &MF;
  bool MayMoveCode;
  llvm::DenseMap<const Block *, Dispatch> Dispatches;
};

} // namespace hotweave

#endif
