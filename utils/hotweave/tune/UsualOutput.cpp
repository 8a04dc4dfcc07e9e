#include "utils/hotweave/tune/UsualOutput.h"
#include "profile/formats/LineReader.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/measure/Metric.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hotweave {

/// JSON and CSV often have no spaces, so their punctuation ends a word too. A
/// comma between digits is part of a number.
static SmallVector<StringRef> wordsIn(StringRef Line) {
  auto IsBreak = [&](size_t At) {
    bool IsInNumber = Line[At] == ',' && At > 0 && At + 1 < Line.size() &&
                      isDigit(Line[At - 1]) && isDigit(Line[At + 1]);
    return isSpace(Line[At]) ||
           (StringRef(",;=").contains(Line[At]) && !IsInNumber);
  };
  SmallVector<StringRef> Found;
  for (size_t Start = 0, At = 0; At <= Line.size(); ++At) {
    if (At < Line.size() && !IsBreak(At))
      continue;
    if (At > Start)
      Found.push_back(Line.slice(Start, At));
    if (At < Line.size() && !isSpace(Line[At]))
      Found.push_back(Line.substr(At, 1));
    Start = At + 1;
  }
  return Found;
}

/// Whether \p Words start with a number and a unit of time, joined or not.
static bool startsWithDuration(ArrayRef<StringRef> Words) {
  constexpr StringLiteral Units[] = {"s",  "sec", "secs", "seconds",
                                     "ms", "us",  "µs",   "ns"};
  StringRef Unit = Words.front().ltrim("(0123456789.,");
  if (Unit.empty() && Words.size() > 1)
    Unit = Words[1];
  return is_contained(Units, Unit.rtrim(").:"));
}

/// Spacing may differ only along with a number, since tables pad their columns.
static bool
isSameLine(StringRef Usual, StringRef Other,
           function_ref<bool(size_t Word, bool IsDuration)> MayDiffer) {
  if (Usual == Other)
    return true;
  SmallVector<StringRef> Old = wordsIn(Usual), New = wordsIn(Other);
  if (Old.size() != New.size() || Old == New)
    return false;
  for (auto [Word, A, B] : enumerate(Old, New))
    if (A != B &&
        !(any_of(A, isDigit) && any_of(B, isDigit) &&
          MayDiffer(Word, startsWithDuration(ArrayRef(Old).drop_front(Word)))))
      return false;
  return true;
}

/// A message shows only the start of a long text, so this leaves out most of
/// what \p Line has in common with \p Other.
static std::string quoteDifference(StringRef Line, StringRef Other) {
  constexpr size_t Context = 32;
  size_t Common = mismatch(Line, Other).first - Line.begin();
  return quoteForMessage(Common <= Context
                             ? Line.str()
                             : "..." + Line.drop_front(Common - Context).str());
}

std::string
UsualOutput::compare(StringRef Printed,
                     function_ref<bool(Position, bool)> MayDiffer) const {
  StringRef Usual = First;
  for (size_t Line = 0; !Usual.empty() || !Printed.empty(); ++Line) {
    bool BothGoOn = !Usual.empty() && !Printed.empty();
    StringRef Old, New;
    std::tie(Old, Usual) = Usual.split('\n');
    std::tie(New, Printed) = Printed.split('\n');
    if (!BothGoOn || !isSameLine(Old, New, [&](size_t Word, bool IsDuration) {
          return MayDiffer({Line, Word}, IsDuration);
        }))
      return formatv("line {0} is {1} in place of {2}", Line + 1,
                     quoteDifference(New, Old), quoteDifference(Old, New));
  }
  return "";
}

Expected<UsualOutput> UsualOutput::of(ArrayRef<std::string> Runs,
                                      StringRef Pattern) {
  UsualOutput Usual;
  Usual.First = Runs.front();
  for (StringRef Run : Runs.drop_front()) {
    std::string Difference =
        Usual.compare(Run, [&](Position Where, bool IsDuration) {
          Usual.Varying.insert(Where);
          Usual.DurationsVary |= IsDuration;
          return true;
        });
    if (!Difference.empty())
      return failure(Difference);
  }
  if (Pattern.empty())
    return Usual;
  Expected<Metric> Figure = Metric::compile(Pattern);
  if (!Figure)
    return Figure.takeError();
  for (auto [Number, Line] : enumerate(to_vector(split(Usual.First, '\n'))))
    if (!errorToBool(Figure->findIn(Line).takeError()))
      Usual.MetricLines.insert(Number);
  return Usual;
}

std::string UsualOutput::differenceIn(StringRef Printed) const {
  return compare(Printed, [&](Position Where, bool IsDuration) {
    return Varying.contains(Where) || MetricLines.contains(Where.first) ||
           (IsDuration && DurationsVary);
  });
}

} // namespace hotweave
