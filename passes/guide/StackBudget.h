// Bounds what a guide's inlining adds to a function's stack frame.
//
// An inlined callee's variables are held for as long as its caller runs. In a
// recursion that is once for each level, so a program that fitted its stack may
// no longer do so. LLVM guards only a caller that calls itself directly.

#ifndef HOTWEAVE_PASSES_GUIDE_STACKBUDGET_H
#define HOTWEAVE_PASSES_GUIDE_STACKBUDGET_H

namespace llvm {
class CallBase;
class Module;
} // namespace llvm

namespace hotweave {

/// Gives each function its budget. That is large only if it cannot recurse, not
/// even through a pointer or through another module.
void markStackBudgets(llvm::Module &M);

/// Charges the inlining of \p Call to its caller, or returns false if that is
/// over the budget. If \p IsUsual, a build without a guide inlines the call
/// too, and only what the guide has added to the callee is charged.
bool chargeStack(llvm::CallBase &Call, bool IsUsual);

} // namespace hotweave

#endif
