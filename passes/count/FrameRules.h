// Keeps a function's unwind rules right while counting code moves the stack
// pointer, so that a signal handler or a debugger can unwind from there.

#ifndef HOTWEAVE_PASSES_COUNT_FRAMERULES_H
#define HOTWEAVE_PASSES_COUNT_FRAMERULES_H

#include "llvm/CodeGen/MachineFunction.h"

namespace hotweave {

class FrameRules {
public:
  using Place = llvm::MachineBasicBlock::iterator;

  /// Reads the rules of \p MF, which must not have been changed yet.
  explicit FrameRules(llvm::MachineFunction &MF);

  /// Notes that a new block, \p Added, runs right after \p Source.
  void addBlock(const llvm::MachineBasicBlock &Added,
                llvm::MachineBasicBlock &Source);

  /// Says that the stack pointer is \p Bytes lower from \p Before on. \p More
  /// holds further DWARF call frame instructions.
  void lowerStack(llvm::MachineBasicBlock &Block, Place Before, int64_t Bytes,
                  llvm::StringRef More = "");
  /// Returns to the rules from before lowerStack().
  void restore(llvm::MachineBasicBlock &Block, Place Before);

private:
  /// How the canonical frame address is computed.
  struct FrameAddress {
    bool IsFromStackPointer = true;
    int64_t Offset = 0;
  };

  FrameAddress addressAt(llvm::MachineBasicBlock &Block, Place Before) const;
  void insert(llvm::MachineBasicBlock &Block, Place Before,
              llvm::StringRef Instructions);

  llvm::MachineFunction &MF;
  unsigned StackPointer;
  /// The number of rules that the function had at first.
  size_t OwnRules;
  llvm::DenseMap<const llvm::MachineBasicBlock *, FrameAddress> AtStart;
};

} // namespace hotweave

#endif
