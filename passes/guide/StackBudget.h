// Bounds what a guide's inlining adds to a function's stack frame.
//
// An inlined callee's variables are held for as long as its caller runs. In a
// recursion that is once for each level, so a program that fitted its stack may
// no longer do so. LLVM guards only a caller that calls itself directly.

#ifndef HOTWEAVE_PASSES_GUIDE_STACKBUDGET_H
#define HOTWEAVE_PASSES_GUIDE_STACKBUDGET_H

#include <cstdint>

namespace llvm {
class CallBase;
class Function;
class Module;
} // namespace llvm

namespace hotweave {

/// Says that \p F was on a cycle of calls in the recording. Must come before
/// markStackBudgets.
void markRecordedRecursion(llvm::Function &F);

/// Gives each function its budget. That is large only if it cannot recurse, not
/// even through a pointer or through another module.
void markStackBudgets(llvm::Module &M);

/// Charges the inlining of \p Call to its caller, or returns false if that is
/// over the budget. If \p IsUsual, a build without a guide inlines the call
/// too, and only what the guide has added to the callee is charged.
bool chargeStack(llvm::CallBase &Call, bool IsUsual);
/// The same for a callee that brings in \p Bytes.
bool chargeStackBytes(llvm::CallBase &Call, uint64_t Bytes);

/// Whether \p Body is so much larger than the recursive \p Caller that its
/// spilled registers, which cannot be counted yet, may multiply the frame.
bool maySpillTooMuch(const llvm::Function &Body, const llvm::Function &Caller);

/// By how much to multiply the price of an inlining that brings all that
/// \p Caller has taken in to \p Growth instructions. Many small bodies spill as
/// a large one does, and a recursion pays for that at each level.
double spillSurcharge(const llvm::Function &Caller, double Growth);

/// What the variables of \p Body would bring into a caller's frame.
uint64_t frameBytesOf(const llvm::Function &Body);

/// A call that came with an inlined body runs while that body's variables live.
/// These two carry their size to it, so that a chain of calls shares one
/// budget.
uint64_t stackBelowCallsOf(const llvm::CallBase &Call,
                           const llvm::Function &Body);
void setStackBelow(llvm::CallBase &Copy, uint64_t Bytes);

} // namespace hotweave

#endif
