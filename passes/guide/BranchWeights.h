// Gives a function its counts from a guide, in the form that PGO does.

#ifndef HOTWEAVE_PASSES_GUIDE_BRANCHWEIGHTS_H
#define HOTWEAVE_PASSES_GUIDE_BRANCHWEIGHTS_H

#include "layout/guide/GuideMatcher.h"
#include "llvm/IR/PassManager.h"

namespace hotweave {

/// Sets the branch weights and the entry count of \p F.
void weighFunction(llvm::Function &F, const GuideMatch &Match,
                   llvm::FunctionAnalysisManager &Analyses);

/// How often \p Block runs for each entry to its function, by the weights.
double runsPerEntry(llvm::BasicBlock &Block,
                    llvm::FunctionAnalysisManager &Analyses);

} // namespace hotweave

#endif
