#include "profile/formats/unbound/Unbound.h"
#include "profile/formats/perf/AddressInput.h"
#include "profile/support/Counts.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CRC.h"

using namespace llvm;

namespace hotweave {
namespace {

constexpr StringLiteral Magic = "hotweave-unbound";
constexpr StringLiteral Version = "1";
/// In the order of AddressRecord::Kind.
constexpr StringLiteral RecordLetters = "BFRS";
/// A file's share of the time is stored in millionths.
constexpr double WholeTime = 1e6;

/// A CRC-32 of the lines without their ends, so that converting the file to
/// CRLF does not invalidate it.
class Checksum {
public:
  void add(StringRef Line) {
    Value = crc32(Value, arrayRefFromStringRef(Line));
  }
  std::string text() const { return utohexstr(Value, /*LowerCase=*/true, 8); }

private:
  uint32_t Value = 0;
};

class Reader {
public:
  Error readLine(StringRef Line);
  bool isBetweenRecordings() const { return !Sum; }

  UnboundProfile Result;

private:
  Error readHeader(ArrayRef<StringRef> Fields);
  Error readEnd(ArrayRef<StringRef> Fields);
  Error readFile(StringRef Line, ArrayRef<StringRef> Fields);
  Error readRecord(ArrayRef<StringRef> Fields);

  std::optional<Checksum> Sum;
  RecordedFile *Current = nullptr;
};

} // namespace

static std::string spellAddress(uint64_t Address) {
  if (Address == AddressProfile::Outside)
    return "-";
  if (Address == AddressProfile::OutsideJump)
    return "+";
  return utohexstr(Address, /*LowerCase=*/true);
}

static std::optional<uint64_t> parseAddress(StringRef Text) {
  if (Text == "-")
    return AddressProfile::Outside;
  if (Text == "+")
    return AddressProfile::OutsideJump;
  return parseHex(Text);
}

Error Reader::readHeader(ArrayRef<StringRef> Fields) {
  if (Fields.size() != 2 || Fields[0] != Magic)
    return failure("expected '" + Magic + " " + Version + "'");
  if (Fields[1] != Version)
    return failure("version " + quoteForMessage(Fields[1]) +
                   " is not supported; this Hotweave reads version " + Version);
  Sum.emplace();
  Current = nullptr;
  return Error::success();
}

Error Reader::readEnd(ArrayRef<StringRef> Fields) {
  if (Fields.size() != 2 || Fields[1] != Sum->text())
    return failure("the file is damaged: its checksum does not match");
  Sum.reset();
  return Error::success();
}

/// `file TIME BURSTS COVERAGE AGREEMENT PLACES BUILD-ID CODE-HASH PATH`.
Error Reader::readFile(StringRef Line, ArrayRef<StringRef> Fields) {
  if (Fields.size() < 9)
    return failure("a 'file' line has 9 fields, not " + Twine(Fields.size()));
  std::optional<uint64_t> Time = parseDecimal(Fields[1]);
  std::optional<uint64_t> Bursts = parseDecimal(Fields[2]);
  std::optional<uint64_t> Coverage = parseDecimal(Fields[3]);
  std::optional<uint64_t> Agreement = parseDecimal(Fields[4]);
  StringRef Places = Fields[5];
  StringRef BuildId = Fields[6] == "-" ? "" : Fields[6];
  std::optional<uint64_t> CodeHash = parseHex(Fields[7]);
  if (!Time || !Bursts || !Coverage || !Agreement ||
      (Places != "offsets" && Places != "addresses") ||
      !all_of(BuildId, isHexDigit) || !CodeHash)
    return failure("malformed 'file' line");

  Current = &Result.Files.emplace_back();
  Current->Path.assign(Fields[8].begin(), Line.end());
  Current->BuildId = BuildId.lower();
  Current->CodeHash = *CodeHash;
  Current->Time = static_cast<double>(*Time);
  Current->Summary = {*Bursts, *Coverage, *Agreement};
  Current->ByFileOffset = Places == "offsets";
  return Error::success();
}

/// `LETTER FROM TO COUNT MISPREDICTIONS`.
Error Reader::readRecord(ArrayRef<StringRef> Fields) {
  size_t Kind = RecordLetters.find(Fields[0]);
  if (Fields[0].size() != 1 || Kind == StringRef::npos)
    return failure("unknown kind of line " + quoteForMessage(Fields[0]));
  if (!Current)
    return failure("a record comes before any 'file' line");
  if (Fields.size() != 5)
    return failure("a record has 5 fields, not " + Twine(Fields.size()));
  std::optional<uint64_t> From = parseAddress(Fields[1]);
  std::optional<uint64_t> To = parseAddress(Fields[2]);
  std::optional<uint64_t> Count = parseDecimal(Fields[3]);
  std::optional<uint64_t> Mispredictions = parseDecimal(Fields[4]);
  if (!From || !To)
    return failure("bad address " + quoteForMessage(Fields[From ? 2 : 1]));
  if (!Count || !Mispredictions)
    return failure("bad count " + quoteForMessage(Fields[Count ? 4 : 3]));
  Current->Counts.add({static_cast<AddressRecord::Kind>(Kind), *From, *To,
                       *Count, *Mispredictions});
  return Error::success();
}

Error Reader::readLine(StringRef Line) {
  LineWords Fields = splitWords(Line);
  if (isBetweenRecordings())
    return readHeader(Fields);
  if (Fields[0] == "end")
    return readEnd(Fields);
  Sum->add(Line);
  if (Fields[0] == "file")
    return readFile(Line, Fields);
  if (Fields[0] != "event" || Fields.size() != 2)
    return readRecord(Fields);
  if (!is_contained(Result.Events, Fields[1]))
    Result.Events.push_back(Fields[1].str());
  return Error::success();
}

bool looksLikeUnbound(StringRef Head) {
  SmallVector<StringRef> Lines = leadingLines(Head);
  return !Lines.empty() && Lines[0].starts_with_insensitive(Magic);
}

Expected<UnboundProfile> readUnbound(LineReader &Lines) {
  Reader Parser;
  auto Refuse = [&](const Twine &Cause) {
    return failure(Lines.damage().describe(Lines.lineNumber(), Cause));
  };
  for (StringRef Line; Lines.next(Line);) {
    if (Error Cause = Parser.readLine(Line))
      return Refuse((Lines.isTerminated() ? "" : "the file is cut off: ") +
                    toString(std::move(Cause)));
    Lines.vouchForLine();
  }
  if (Error Cause = Lines.takeError())
    return Cause;
  if (!Parser.isBetweenRecordings())
    return Refuse("the file is cut off: it has no 'end' line");
  return std::move(Parser.Result);
}

/// The path is only for people, so it need not be spelled exactly.
static std::string onOneLine(StringRef Path) {
  std::string Text = Path.trim().str();
  for (char &Next : Text)
    if (static_cast<uint8_t>(Next) < ' ')
      Next = '?';
  return Text.empty() ? "?" : Text;
}

void writeUnbound(const UnboundProfile &Recorded, raw_ostream &Out) {
  Checksum Sum;
  auto WriteLine = [&](ArrayRef<std::string> Fields) {
    std::string Line = join(Fields, " ");
    Sum.add(Line);
    Out << Line << '\n';
  };
  Out << Magic << ' ' << Version << '\n';
  for (const std::string &Event : Recorded.Events)
    WriteLine({"event", Event});
  double TotalTime = Recorded.totalTime();
  for (const RecordedFile &Ran : Recorded.Files) {
    uint64_t Time = toCount(Ran.Time / TotalTime * WholeTime);
    WriteLine({"file", utostr(Time), utostr(Ran.Summary.Bursts),
               utostr(Ran.Summary.Coverage), utostr(Ran.Summary.Agreement),
               Ran.ByFileOffset ? "offsets" : "addresses",
               Ran.BuildId.empty() ? "-" : Ran.BuildId,
               utohexstr(Ran.CodeHash, /*LowerCase=*/true),
               onOneLine(Ran.Path)});
    for (const AddressRecord &Record : Ran.Counts.records())
      WriteLine({RecordLetters.substr(Record.What, 1).str(),
                 spellAddress(Record.From), spellAddress(Record.To),
                 utostr(Record.Count), utostr(Record.Mispredictions)});
  }
  Out << "end " << Sum.text() << '\n';
}

} // namespace hotweave
