#include "utils/hotweave/measure/Metric.h"
#include "profile/support/Failure.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include <cmath>

using namespace llvm;

namespace hotweave {

/// POSIX would silently take `\d` for the letter d.
static std::string spellOutClasses(StringRef Pattern) {
  std::string Spelt;
  bool IsInBrackets = false;
  while (!Pattern.empty()) {
    StringRef Token = Pattern.take_front(Pattern.front() == '\\' ? 2 : 1);
    if (size_t End = Pattern.find(":]");
        IsInBrackets && Pattern.starts_with("[:") && End != StringRef::npos)
      Token = Pattern.take_front(End + 2);
    Pattern = Pattern.drop_front(Token.size());
    if (Token == "[" || Token == "]")
      IsInBrackets = Token == "[";

    StringRef Class = StringSwitch<StringRef>(Token)
                          .Case("\\d", "0-9")
                          .Case("\\s", "[:space:]")
                          .Case("\\w", "[:alnum:]_")
                          .Default("");
    if (Class.empty())
      Spelt += Token;
    else
      Spelt += IsInBrackets ? Class.str() : "[" + Class.str() + "]";
  }
  return Spelt;
}

Expected<Metric> Metric::compile(StringRef Pattern) {
  Regex Compiled(spellOutClasses(Pattern));
  std::string Fault;
  if (!Compiled.isValid(Fault))
    return failure("--metric '" + Pattern + "': " + Fault);
  return Metric(std::move(Compiled));
}

/// Commas may only separate thousands: "1,5" must not be read as 1 or as 15.
static std::optional<double> firstNumberIn(StringRef Text) {
  SmallVector<StringRef> Found;
  if (!Regex("-?\\.?[0-9]+([,.][0-9]+)*([eE][-+]?[0-9]+)?").match(Text, &Found))
    return std::nullopt;
  std::string Digits = Found.front().str();
  if (Regex("^[1-9][0-9]{0,2}(,[0-9]{3})+(\\.[0-9]+)?$").match(Digits))
    erase(Digits, ',');
  double Value = 0;
  return to_float(Digits, Value) ? std::optional(Value) : std::nullopt;
}

Expected<double> Metric::findIn(StringRef Output) const {
  SmallVector<StringRef> Lines, Groups;
  SplitString(Output, Lines, "\r\n");
  for (StringRef Line : reverse(Lines)) {
    if (!Pattern.match(Line, &Groups))
      continue;
    StringRef Text = Groups.size() > 1 ? Groups[1] : Groups[0];
    std::optional<double> Value = firstNumberIn(Text);
    if (!Value || !std::isfinite(*Value) || *Value <= 0)
      return failure("--metric matches '" + Text +
                     "', which holds no positive number");
    return *Value;
  }
  return failure("--metric matches no line of what --measure printed");
}

} // namespace hotweave
