#include "passes/guide/CopyHazards.h"
#include "passes/guide/Preemption.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace hotweave {

bool definesName(StringRef Assembly) {
  // A label with `${:uid}` in it, which is C's `%=`, differs in each copy. So
  // does one of digits alone.
  static const Regex Label(
      "(^|[\n;:|]|\\*/|\\$\\()[ \t]*(\"[^\"]*\"|[A-Za-z_.]([A-Za-z0-9_.]|"
      "\\$\\$|\\$[0-9]+|\\$\\{[0-9]+(:[a-zA-Z])?\\})*)[ \t]*:");
  static const Regex Directive("\\.(equiv|eqv|comm|lcomm)[ \t]",
                               Regex::IgnoreCase);
  // USDT probes define their one shared name under `.ifndef`.
  std::string Unguarded;
  for (StringRef Rest = Assembly; !Rest.empty();) {
    auto [Before, Guarded] = Rest.split(".ifndef");
    Unguarded += Before;
    Rest = Guarded.split(".endif").second;
  }
  StringRef Text = Unguarded;
  return Label.match(Text) || Directive.match(Text) ||
         Text.count(".macro") > Text.count(".purgem");
}

static StringRef assemblyOf(const CallBase &Call) {
  const auto *Assembly = dyn_cast<InlineAsm>(Call.getCalledOperand());
  return Assembly ? Assembly->getAsmString().trim() : "";
}

/// Once a callee that is given a variable's address is inlined, the variable
/// may move to a register, where `longjmp` would bring back an old value. Empty
/// assembly that takes the address prevents that.
static void pinVariables(Function &F) {
  for (Instruction &Each : make_early_inc_range(instructions(F)))
    if (auto *Variable = dyn_cast<AllocaInst>(&Each);
        Variable && !Variable->isSwiftError()) {
      IRBuilder<> Builder(&*std::find_if_not(
          Each.getIterator(), Each.getParent()->end(), IsaPred<AllocaInst>));
      auto *Type = FunctionType::get(Builder.getVoidTy(), Each.getType(),
                                     /*isVarArg=*/false);
      Builder
          .CreateCall(InlineAsm::get(Type, "", "r", /*hasSideEffects=*/true),
                      Variable)
          ->setDoesNotThrow();
    }
}

void markCopyHazards(Function &F) {
  for (Instruction &Each : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&Each);
        Call && Call->isInlineAsm() && definesName(assemblyOf(*Call))) {
      // The optimiser honours the first, and tail duplication only the second.
      Call->setCannotDuplicate();
      Call->setConvergent();
    }
  if (F.callsFunctionThatReturnsTwice())
    pinVariables(F);
}

/// Whether \p Inner, a call in a function's body, minds being moved to \p Host.
static bool mindsMoving(const CallBase &Inner, const Function &Host) {
  const Function &Home = *Inner.getFunction();
  switch (Inner.getIntrinsicID()) {
  case Intrinsic::returnaddress:
  case Intrinsic::addressofreturnaddress:
  case Intrinsic::frameaddress:
  case Intrinsic::sponentry:
    return true;
  case Intrinsic::fmuladd:
    // It rounds once on a processor with FMA, and twice on one without.
    return Home.getFnAttribute("target-features") !=
           Host.getFnAttribute("target-features");
  default:
    // Assembly may use a macro or a label that only its own file defines. A
    // compile-time check may fail on a path that inlining makes constant.
    return (isImported(Home) && !assemblyOf(Inner).empty()) ||
           Inner.cannotDuplicate() || Inner.hasFnAttr("dontcall-error");
  }
}

bool isHazardToInline(const Function &Body, const Function &Host) {
  if (Body.hasSection() && Body.getSection() != Host.getSection())
    return true;
  return any_of(instructions(Body), [&](const Instruction &Each) {
    const auto *Inner = dyn_cast<CallBase>(&Each);
    return Inner && mindsMoving(*Inner, Host);
  });
}

} // namespace hotweave
