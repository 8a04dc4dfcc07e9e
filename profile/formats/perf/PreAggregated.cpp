// Reads BOLT's pre-aggregated text: a letter, addresses and a count a line.

#include "profile/binary/RecordedFiles.h"
#include "profile/formats/perf/AddressInput.h"
#include "profile/formats/perf/Perf.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hotweave {
namespace {

/// Values that stand in for the address of a trace's branch, when that is
/// unknown or lies outside the binary.
constexpr uint64_t NoBranch = ~uint64_t(0);
constexpr uint64_t EnteredFromOutside = NoBranch - 1;
constexpr uint64_t ReturnedFromOutside = NoBranch - 2;

struct Record {
  char Kind = 0;
  uint64_t Addresses[3] = {};
  uint64_t Count = 0;
  uint64_t Mispredictions = 0;
};

} // namespace

static size_t addressCount(StringRef Kind) {
  if (Kind == "S")
    return 1;
  if (is_contained({"B", "F", "f", "r"}, Kind))
    return 2;
  return Kind == "T" || Kind == "R" ? 3 : 0;
}

/// `[buildid:]hex`, either with `0x` or without. Another file's address becomes
/// zero, which is never code.
static std::optional<uint64_t> parseAddress(StringRef Text,
                                            const Binary *File) {
  if (Text == "-1" || Text == "-2" || Text == "-3")
    return -*parseDecimal(Text.drop_front());
  if (!Text.contains(':'))
    return parseHex(Text);
  auto [Owner, Digits] = Text.split(':');
  Owner.consume_front_insensitive("0x");
  std::optional<uint64_t> Address = parseHex(Digits);
  if (!Address || !(Owner.equals_insensitive("X") || all_of(Owner, isHexDigit)))
    return std::nullopt;
  return Owner.empty() || (File && hasBuildId(*File, Owner)) ? *Address : 0;
}

static Expected<Record> parseRecord(ArrayRef<StringRef> Fields,
                                    const Binary *File) {
  size_t Places = addressCount(Fields[0]);
  if (Places == 0)
    return failure("unknown kind of record " + quoteForMessage(Fields[0]));
  Record Result;
  Result.Kind = Fields[0][0];
  size_t Needed = Places + (Result.Kind == 'B' ? 3 : 2);
  if (Fields.size() != Needed && (Places != 3 || Fields.size() != Needed + 1))
    return failure("a '" + Fields[0] + "' record has " + Twine(Needed) +
                   " fields, not " + Twine(Fields.size()));

  for (size_t Index = 1; Index < Fields.size(); ++Index) {
    bool IsAddress = Index <= Places;
    std::optional<uint64_t> Value = IsAddress
                                        ? parseAddress(Fields[Index], File)
                                        : parseDecimal(Fields[Index]);
    if (!Value)
      return failure((IsAddress ? "bad address " : "bad count ") +
                     quoteForMessage(Fields[Index]));
    if (IsAddress)
      Result.Addresses[Index - 1] = *Value;
    else if (Index == Places + 1)
      Result.Count = *Value;
    else
      Result.Mispredictions = *Value;
  }
  return Result;
}

static void addRecord(const Record &Next, AddressProfile &Counts) {
  auto [First, Second, Third] = Next.Addresses;
  switch (Next.Kind) {
  case 'S':
    return Counts.addSample(First, Next.Count);
  case 'B':
    return Counts.addBranch(First, Second, Next.Count, Next.Mispredictions);
  case 'T':
  case 'R':
    if (First < ReturnedFromOutside)
      Counts.addBranch(First, Second, Next.Count, Next.Mispredictions);
    if (First != NoBranch)
      Counts.addReturn(Next.Kind == 'R' ? EnteredFromOutside : First, Second,
                       Next.Count);
    return Counts.addRun(Second, Third, Next.Count);
  default:
    if (Next.Kind != 'F')
      Counts.addReturn(AddressProfile::Outside, First, Next.Count);
    return Counts.addRun(First, Second, Next.Count);
  }
}

bool looksLikePreAggregated(StringRef Head) {
  return any_of(leadingLines(Head), [](StringRef Line) {
    LineWords Fields = splitWords(Line);
    return (Fields[0] == "E" && Fields.size() == 2) ||
           !errorToBool(parseRecord(Fields, nullptr).takeError());
  });
}

Expected<uint64_t> readPreAggregated(LineReader &Lines, const Binary *File,
                                     RawProfile &Sum) {
  AddressProfile Counts;
  uint64_t Records = 0;
  std::string Event;
  for (StringRef Line; Lines.next(Line);) {
    LineWords Fields = splitWords(Line);
    if (Fields.size() == 2 && Fields[0] == "E") {
      Event = withoutCoreKind(Fields[1]);
      continue;
    }
    Expected<Record> Next = parseRecord(Fields, File);
    if (!Next) {
      Lines.skip(toString(Next.takeError()));
      continue;
    }
    ++Records;
    if (Next->Kind == 'S' && !Event.empty())
      Sum.addEvent(std::exchange(Event, ""));
    if (File)
      addRecord(*Next, Counts);
  }
  if (Error Cause = Lines.takeError())
    return Cause;
  if (!File || Records == 0)
    return Records;
  RawProfile Translated;
  Expected<CodeFit> Fit = Counts.translate(*File, Translated);
  if (Error Cause =
          Fit ? checkFit(*Fit, *File, Lines.damage()) : Fit.takeError())
    return Cause;
  Sum.add(Translated);
  return Records;
}

} // namespace hotweave
