// The assembler reads statements in the order of their blocks. A directive that
// leaves state behind makes that order matter. Two idioms are exceptions, and
// USDT probes (<sys/sdt.h>) use both:
//
//   .macro NAME ... .endm ... .purgem NAME       within one statement
//   .ifndef NAME; .pushsection ...; NAME: ...; .popsection; .endif

#include "passes/machine/InlineAssembly.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace hotweave {

static StringRef textOf(const MachineInstr &Assembly) {
  return Assembly.getOperand(InlineAsm::MIOp_AsmString).getSymbolName();
}

/// Whether a `1f` or `1b` in \p Text means a label in another statement.
static bool borrowsNumberedLabel(StringRef Text) {
  static const Regex Reference(
      "(^|[^0-9A-Za-z_.])([0-9]+)([bf])([^0-9A-Za-z_]|$)");
  SmallVector<StringRef, 5> Parts;
  for (StringRef Rest = Text; Reference.match(Rest, &Parts);) {
    size_t End = Parts[3].end() - Text.begin();
    Rest = Text.drop_front(End);
    Regex Definition(("(^|[^0-9A-Za-z_.{])" + Parts[2] + "[ \t]*:").str());
    if (!Definition.match(Parts[3] == "f" ? Rest : Text.take_front(End)))
      return true;
  }
  return false;
}

static bool hasShortBranch(const MachineInstr &Assembly) {
  static const Regex ShortBranch(
      "(j[er]?cxz|loop[a-z]*|\\.byte|tbn?z|\\.inst)[ \t]", Regex::IgnoreCase);
  return Assembly.getOpcode() == TargetOpcode::INLINEASM_BR &&
         ShortBranch.match(textOf(Assembly));
}

namespace {

/// Follows the assembler's state through the statements of one function.
class StateCheck {
public:
  bool sharesState(StringRef Text);

private:
  bool definesOnce(StringRef Name, StringRef Following);

  /// What each `.ifndef` guards, by the name that it tests.
  StringMap<StringRef> Definitions;
};

} // namespace

/// Whether the text after `.ifndef Name` does nothing but define Name in
/// another section, and is identical to every other such definition in the
/// function. If so, it does not matter which copy comes first.
bool StateCheck::definesOnce(StringRef Name, StringRef Following) {
  constexpr StringLiteral Blanks = " \t\n;";
  auto [Body, After] = Following.ltrim(Blanks).split(".popsection");
  // `$` marks an operand, whose value may differ between copies.
  return Body.starts_with(".pushsection") &&
         After.ltrim(Blanks).starts_with(".endif") &&
         Body.contains((Name + ":").str()) && !Body.contains('$') &&
         Definitions.try_emplace(Name, Body).first->second == Body;
}

bool StateCheck::sharesState(StringRef Text) {
  static const Regex Stateful("(^|[^0-9A-Za-z_])\\.(cfi_|(macro|purgem|set|equ|"
                              "ifn?def)[ \t]+([0-9A-Za-z_.]*))",
                              Regex::IgnoreCase);
  StringSet<> Macros;
  SmallVector<StringRef, 5> Parts;
  while (Stateful.match(Text, &Parts)) {
    StringRef Directive = Parts[3], Name = Parts[4];
    Text = Text.drop_front(Parts[0].end() - Text.begin());
    bool IsHarmless = false;
    if (Directive.equals_insensitive("macro"))
      IsHarmless = Macros.insert(Name).second;
    else if (Directive.equals_insensitive("purgem"))
      IsHarmless = Macros.erase(Name);
    else if (Directive.equals_insensitive("ifndef"))
      IsHarmless = definesOnce(Name, Text);
    if (!IsHarmless || Name.empty())
      return true;
  }
  return !Macros.empty();
}

bool assemblyDependsOnOrder(const MachineFunction &MF) {
  StateCheck State;
  for (const MachineBasicBlock &Block : MF)
    for (const MachineInstr &Each : Block)
      if (Each.isInlineAsm() &&
          (State.sharesState(textOf(Each)) ||
           borrowsNumberedLabel(textOf(Each)) || hasShortBranch(Each)))
        return true;
  return false;
}

bool isAssemblyWithLabels(const MachineInstr &Instruction) {
  return Instruction.getOpcode() == TargetOpcode::INLINEASM_BR ||
         (Instruction.isInlineAsm() &&
          textOf(Instruction).find_first_of(":.") != StringRef::npos);
}

} // namespace hotweave
