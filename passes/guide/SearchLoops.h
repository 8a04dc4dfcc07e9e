// Turns the selects of hot search loops back into branches.
//
// A tree descent or a binary search compares, and then picks where to go on.
// The optimiser makes that choice a conditional move, so each step must wait
// for the comparison before it. If comparing takes a call, a branch is faster
// even when it is often mispredicted: the processor runs ahead meanwhile.
//
// Constant-time code also selects in a loop, and a branch there would leak its
// secret. So a select counts as a search only if it picks an address to read.

#ifndef HOTWEAVE_PASSES_GUIDE_SEARCHLOOPS_H
#define HOTWEAVE_PASSES_GUIDE_SEARCHLOOPS_H

#include "llvm/IR/PassManager.h"

namespace hotweave {

/// Acts only on guided code. Must follow the optimiser, which would undo it.
struct SearchLoopsPass : llvm::PassInfoMixin<SearchLoopsPass> {
  static llvm::PreservedAnalyses run(llvm::Module &M,
                                     llvm::ModuleAnalysisManager &Analyses);
};

} // namespace hotweave

#endif
