// What the passes that add machine blocks have in common.

#ifndef HOTWEAVE_PASSES_HOST_MACHINEBLOCKS_H
#define HOTWEAVE_PASSES_HOST_MACHINEBLOCKS_H

#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineBranchProbabilityInfo.h"
#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/CodeGen/MachineLoopInfo.h"

namespace hotweave {

inline bool jumpsIndirectly(const llvm::MachineBasicBlock &Block) {
  return llvm::any_of(Block.terminators(), [](const llvm::MachineInstr &Jump) {
    return Jump.isIndirectBranch();
  });
}

/// Adds an empty block after \p Previous, which is entered with the registers
/// and the stack that \p Model is.
inline llvm::MachineBasicBlock &
addBlockLike(const llvm::MachineBasicBlock &Model,
             llvm::MachineBasicBlock &Previous,
             const llvm::BasicBlock *Origin = nullptr) {
  llvm::MachineFunction &MF = *Previous.getParent();
  llvm::MachineBasicBlock &Added = *MF.CreateMachineBasicBlock(Origin);
  MF.insert(std::next(Previous.getIterator()), &Added);
  for (const auto &Register : Model.liveins_dbg())
    Added.addLiveIn(Register);
  Added.setCallFrameSize(Model.getCallFrameSize());
  return Added;
}

/// LLVM's estimates of how often each block runs. They are computed here, so
/// that only the functions that need them pay for them.
struct BlockFrequencies {
  explicit BlockFrequencies(llvm::MachineFunction &MF)
      : Dominators(MF), Loops(Dominators), Blocks(MF, Odds, Loops) {}

  llvm::MachineDominatorTree Dominators;
  llvm::MachineLoopInfo Loops;
  llvm::MachineBranchProbabilityInfo Odds;
  llvm::MachineBlockFrequencyInfo Blocks;
};

} // namespace hotweave

#endif
