// Marks each block before the optimiser runs, and finds the marks afterwards.
//
// A mark is one of LLVM's pseudo-probes: it becomes no instruction, and is
// copied and inlined with its block.

#ifndef HOTWEAVE_PASSES_GUIDE_PROBES_H
#define HOTWEAVE_PASSES_GUIDE_PROBES_H

#include "layout/guide/GuideMatcher.h"
#include "profile/Probes.h"
#include "llvm/IR/PassManager.h"

namespace llvm {
class CallBase;
class MachineFunction;
} // namespace llvm

namespace hotweave {

/// Whether the compiler put in probes of its own, for its sample profiles.
bool hasLlvmProbes(const llvm::Module &M);

/// Describes \p F as it is now. Blocks are numbered in their order, from 0.
FunctionOutline outlineOf(const llvm::Function &F);

struct IndirectCall {
  GuidedFunction::Site Site;
  llvm::CallBase *Call;
};

std::vector<IndirectCall> indirectCallsIn(llvm::Function &F);

void probeBlocks(llvm::Function &F, const FunctionOutline &Outline);
void probeIndirectCall(const IndirectCall &Indirect, const ProbeOrigin &Caller);
/// Marks the \p Direct call and the \p Indirect one that it stands in for, so
/// that the next guide knows the target even where that was inlined.
void probePromotion(llvm::CallBase &Direct, const IndirectCall &Indirect,
                    const ProbeOrigin &Caller, const ProbeOrigin &Target);

/// Code generation gathers a block's probes at its top, and keeps only their
/// order. So this pass, the optimiser's last, leaves just one for each indirect
/// call, though some calls have since been made direct, moved or merged.
struct PairCallsPass : llvm::PassInfoMixin<PairCallsPass> {
  static llvm::PreservedAnalyses run(llvm::Module &M,
                                     llvm::ModuleAnalysisManager &);
};

/// Moves the probes of \p MF to \p Described, which has its blocks in order.
void takeProbes(llvm::MachineFunction &MF, FunctionProfile &Described);

} // namespace hotweave

#endif
