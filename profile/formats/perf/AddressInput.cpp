#include "profile/formats/perf/AddressInput.h"
#include "profile/formats/LineReader.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hotweave {

/// Interrupts put a few impossible branches into any hardware recording.
static constexpr double WarnBelowShare = 0.95;
static constexpr size_t LinesToJudgeBy = 16;

LineWords splitWords(StringRef Line) {
  LineWords Result;
  const char *Start = Line.begin();
  for (const char &Next : Line) {
    if (Next != ' ' && Next != '\t')
      continue;
    if (&Next != Start)
      Result.emplace_back(Start, &Next - Start);
    Start = &Next + 1;
  }
  if (Start != Line.end())
    Result.emplace_back(Start, Line.end() - Start);
  return Result;
}

SmallVector<StringRef> leadingLines(StringRef Head) {
  SmallVector<StringRef> Lines;
  Head.consume_front(ByteOrderMark);
  while (!Head.empty() && Lines.size() < LinesToJudgeBy) {
    auto [Line, Rest] = Head.split('\n');
    Head = Rest;
    Line = Line.trim();
    if (!Line.empty() && !Line.starts_with("#"))
      Lines.push_back(Line);
  }
  return Lines;
}

static std::optional<uint64_t> parseNumber(StringRef Text, unsigned Radix) {
  uint64_t Value = 0;
  if (Text.getAsInteger(Radix, Value))
    return std::nullopt;
  return Value;
}

std::optional<uint64_t> parseHex(StringRef Text) {
  Text.consume_front_insensitive("0x");
  return parseNumber(Text, 16);
}

std::optional<uint64_t> parseDecimal(StringRef Text) {
  return parseNumber(Text, 10);
}

std::string withoutCoreKind(StringRef Event) {
  auto [Unit, Rest] = Event.split('/');
  auto [Name, Modifiers] = Rest.rsplit('/');
  // A raw event code, `event=0x3c`, means another thing on each kind.
  if (!is_contained({"cpu_core", "cpu_atom", "cpu_lowpower"}, Unit) ||
      Name.contains("event="))
    return Event.str();
  bool NeedsColon = !Modifiers.empty() && !Modifiers.starts_with(":");
  return (Name + (NeedsColon ? ":" : "") + Modifiers).str();
}

Error checkFit(const CodeFit &Fit, const Binary &File, DamageLog &Damage) {
  double Total =
      static_cast<double>(Fit.Matched) + static_cast<double>(Fit.Mismatched);
  if (Total == 0)
    return failure(Damage.describe(
        0, "no record falls in a function of '" + File.path() + "'" +
               (File.isStripped()
                    ? "; " + toString(checkHasSymbols(File)) +
                          "; --debug-file names the file with its symbols"
                    : "")));

  double Share = static_cast<double>(Fit.Matched) / Total;
  std::string Verdict =
      formatv("only {0:P1} of the counts fit the instructions of '{1}'; was "
              "another build recorded?",
              Share, File.path());
  if (Share < MinShareMatched)
    return failure(Damage.describe(0, Verdict));
  if (Share < WarnBelowShare)
    Damage.warn(0, Verdict);
  return Error::success();
}

} // namespace hotweave
