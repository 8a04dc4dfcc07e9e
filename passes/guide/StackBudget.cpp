#include "passes/guide/StackBudget.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/StackLifetime.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace hotweave {

/// Bytes that one inlined call may add. The frames of calls that follow each
/// other share their space, so this also bounds the caller's whole growth.
static constexpr uint64_t BudgetWithoutRecursion = 1024, DefaultBudget = 128;
/// A function that is known to recurse, from its module or from the recording,
/// may add only half as many bytes as it has, but no fewer than this.
static constexpr uint64_t LeastBudget = 16;
/// The stack pointer's alignment on both processors. A frame that needs more is
/// realigned, and then x86 makes no tail calls from it.
static constexpr uint64_t StackAlignment = 16;

/// Attributes of a function, in bytes.
static constexpr StringLiteral Budget = "hotweave-stack-budget",
                               AddedBytes = "hotweave-added-stack";
/// An attribute of a function that plainly calls itself again: the most
/// instructions in a body that it takes in. That is twice its own, since a
/// large function has room for spills already, but no fewer than
/// LeastBodyLimit.
static constexpr StringLiteral BodyLimit = "hotweave-body-limit";
static constexpr unsigned LeastBodyLimit = 100;
/// An attribute of a function that recursed in the recording: the instructions
/// that it takes in at the usual price, which are as many as its own. A hard
/// limit would cost a small dispatch loop the calls that matter most.
static constexpr StringLiteral UsualGrowth = "hotweave-usual-growth";
static constexpr double Surcharge = 30;
/// Metadata on a call, in bytes.
static constexpr StringLiteral BytesBelow = "hotweave.stack";

static uint64_t bytesOf(const AllocaInst &Variable) {
  std::optional<TypeSize> Size =
      Variable.getAllocationSize(Variable.getDataLayout());
  // The inliner takes a variable-length array only where it knows the length,
  // and then up to this size.
  constexpr uint64_t UnknownBytes = 65536;
  return Size && !Size->isScalable() ? Size->getFixedValue() : UnknownBytes;
}

/// The space that \p Variables take once those with disjoint lifetimes share a
/// slot. Like LLVM's stack colouring, it packs greedily, the largest first.
static uint64_t packedBytes(const Function &F,
                            SmallVector<const AllocaInst *> Variables) {
  stable_sort(Variables,
              [](auto *A, auto *B) { return bytesOf(*A) > bytesOf(*B); });
  StackLifetime Lifetimes(F, Variables, StackLifetime::LivenessType::May);
  Lifetimes.run();
  std::vector<StackLifetime::LiveRange> Slots;
  uint64_t Bytes = 0;
  for (const AllocaInst *Each : Variables) {
    const StackLifetime::LiveRange &Live = Lifetimes.getLiveRange(Each);
    auto Free =
        find_if(Slots, [&](const auto &Slot) { return !Slot.overlaps(Live); });
    if (Free != Slots.end()) {
      Free->join(Live);
      continue;
    }
    Slots.push_back(Live);
    Bytes += bytesOf(*Each);
  }
  return Bytes;
}

uint64_t frameBytesOf(const Function &Body) {
  SmallVector<const AllocaInst *> Variables;
  uint64_t Arguments = 0;
  bool IsRealigned = false;
  for (const Instruction &Each : instructions(Body)) {
    if (const auto *Variable = dyn_cast<AllocaInst>(&Each)) {
      Variables.push_back(Variable);
      IsRealigned |= Variable->getAlign() > StackAlignment;
    } else if (const auto *Call = dyn_cast<CallBase>(&Each)) {
      uint64_t Copied = 0;
      for (unsigned I = 0; I < Call->arg_size(); ++I)
        if (Call->isByValArgument(I))
          Copied +=
              Body.getDataLayout().getTypeAllocSize(Call->getParamByValType(I));
      Arguments = std::max(Arguments, Copied);
    }
  }
  uint64_t Bytes =
      Arguments + (Variables.empty() ? 0 : packedBytes(Body, Variables));
  // A lost tail call would make a loop of them use stack without bound.
  return IsRealigned ? std::max(Bytes, DefaultBudget + 1) : Bytes;
}

static void forEachCycle(CallGraph &Calls,
                         function_ref<void(Function &)> Visit) {
  for (auto Group = scc_begin(&Calls); !Group.isAtEnd(); ++Group)
    if (Group.hasCycle())
      for (CallGraphNode *Node : *Group)
        if (Function *F = Node->getFunction();
            F && !F->isDeclaration() && !F->doesNotRecurse())
          Visit(*F);
}

void markRecordedRecursion(Function &F) {
  F.addFnAttr(UsualGrowth,
              utostr(std::max(F.getInstructionCount(), LeastBodyLimit)));
}

static uint64_t tightBudgetOf(const Function &F) {
  return std::clamp(frameBytesOf(F) / 2, LeastBudget, DefaultBudget);
}

void markStackBudgets(Module &M) {
  DenseMap<const Function *, uint64_t> Recursive;
  for (const Function &F : M)
    if (F.hasFnAttribute(UsualGrowth))
      Recursive[&F] = tightBudgetOf(F);
  CallGraph Calls(M);
  forEachCycle(Calls, [&](Function &F) {
    Recursive[&F] = tightBudgetOf(F);
    F.addFnAttr(BodyLimit,
                utostr(std::max(2 * F.getInstructionCount(), LeastBodyLimit)));
  });
  // Unknown code may call any function that it can name or point to.
  Calls.getCallsExternalNode()->addCalledFunction(
      nullptr, Calls.getExternalCallingNode());
  forEachCycle(Calls,
               [&](Function &F) { Recursive.try_emplace(&F, DefaultBudget); });
  for (Function &F : M)
    if (!F.isDeclaration())
      F.addFnAttr(Budget,
                  utostr(Recursive.lookup_or(&F, BudgetWithoutRecursion)));
}

bool maySpillTooMuch(const Function &Body, const Function &Caller) {
  return Body.getInstructionCount() >
         Caller.getFnAttributeAsParsedInteger(BodyLimit, UINT64_MAX);
}

double spillSurcharge(const Function &Caller, double Growth) {
  return Growth > Caller.getFnAttributeAsParsedInteger(UsualGrowth, UINT64_MAX)
             ? Surcharge
             : 1;
}

static uint64_t stackBelow(const CallBase &Call) {
  const MDNode *Node = Call.getMetadata(BytesBelow);
  return Node ? mdconst::extract<ConstantInt>(Node->getOperand(0))
                    ->getZExtValue()
              : 0;
}

uint64_t stackBelowCallsOf(const CallBase &Call, const Function &Body) {
  return stackBelow(Call) + frameBytesOf(Body);
}

void setStackBelow(CallBase &Copy, uint64_t Bytes) {
  LLVMContext &Context = Copy.getContext();
  if (Bytes)
    Copy.setMetadata(
        BytesBelow,
        MDNode::get(Context, ConstantAsMetadata::get(ConstantInt::get(
                                 Type::getInt64Ty(Context), Bytes))));
}

bool chargeStack(CallBase &Call, bool IsUsual) {
  const Function &Callee = *Call.getCalledFunction();
  return chargeStackBytes(
      Call, IsUsual ? Callee.getFnAttributeAsParsedInteger(AddedBytes)
                    : frameBytesOf(Callee));
}

bool chargeStackBytes(CallBase &Call, uint64_t Bytes) {
  Function &Caller = *Call.getCaller();
  Bytes += stackBelow(Call);
  if (Bytes > Caller.getFnAttributeAsParsedInteger(Budget, DefaultBudget))
    return false;
  if (Bytes > Caller.getFnAttributeAsParsedInteger(AddedBytes))
    Caller.addFnAttr(AddedBytes, utostr(Bytes));
  return true;
}

} // namespace hotweave
