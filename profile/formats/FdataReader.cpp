// Parses fdata. Every field of a line is checked before any of it is counted,
// so a cut or glued line can never reach a profile.

#include "profile/formats/BranchCache.h"
#include "profile/formats/Fdata.h"
#include "profile/formats/LineReader.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hotweave {
namespace {

bool isBlank(char C) { return C == ' ' || C == '\t'; }

/// Whether \p Line has no escape, tab or control byte. Written to vectorise.
bool isPlain(StringRef Line) {
  unsigned char Lowest = ' ', Escapes = 0;
  for (unsigned char C : Line) {
    Lowest = std::min(Lowest, C);
    Escapes |= C == '\\' ? 0xff : 0;
  }
  return Lowest == ' ' && !Escapes;
}

/// Takes one line's fields in turn. After a failure, cause() says why.
class FieldParser {
public:
  /// Names with escapes are decoded into \p Scratch.
  FieldParser(StringRef Line, std::string &Scratch)
      : Next(Line.begin()), End(Line.end()), Plain(isPlain(Line)),
        Scratch(Scratch) {
    if (!Plain) {
      Scratch.clear();
      Scratch.reserve(Line.size()); // So that decoded names never move.
    }
    skipBlanks();
  }

  /// A place starts with a digit: \p Outside if it lies in no symbol, and one
  /// or two more for a global or a local symbol.
  bool place(char Outside, Place &At) {
    const char *Start = Next;
    if (Next == End || *Next < Outside || *Next > Outside + 2)
      return fail(Start, "place kind");
    At.InSymbol = *Next++ != Outside;
    if (!endField())
      return fail(Start, "place kind");
    return name(At.Name) && number<16>(At.Offset, "hexadecimal offset");
  }

  bool count(uint64_t &Value, const char *What = "count") {
    return number<10>(Value, What);
  }

  bool finish() { return Next == End || fail(Next, nullptr); }

  std::string cause() const {
    StringRef Rest(Next, End - Next);
    if (!Wanted)
      return "extra text " + quoteForMessage(Rest) + " after the count";
    if (Rest.empty())
      return std::string("the record ends before its ") + Wanted;
    return quoteForMessage(Rest.take_until(isBlank)) + " is not a valid " +
           Wanted;
  }

private:
  void skipBlanks() {
    while (Next != End && isBlank(*Next))
      ++Next;
  }

  bool endField() {
    if (Next != End && !isBlank(*Next))
      return false;
    skipBlanks();
    return true;
  }

  bool fail(const char *Field, const char *What) {
    Next = Field;
    Wanted = What;
    return false;
  }

  template <unsigned Base> bool number(uint64_t &Result, const char *What) {
    const char *Start = Next, *Cursor = Next;
    uint64_t Value = 0;
    for (unsigned Digit;
         Cursor != End && (Digit = hexDigitValue(*Cursor)) < Base; ++Cursor)
      if (__builtin_mul_overflow(Value, uint64_t(Base), &Value) ||
          __builtin_add_overflow(Value, uint64_t(Digit), &Value))
        return fail(Start, "64-bit number");
    Next = Cursor;
    Result = Value;
    return (Cursor != Start && endField()) || fail(Start, What);
  }

  bool name(StringRef &Name) {
    const char *Start = Next;
    if (Plain) {
      Name = StringRef(Next, End - Next);
      Name = Name.take_front(Name.find(' '));
      Next = Name.end();
    } else {
      size_t First = Scratch.size();
      for (; Next != End && !isBlank(*Next); ++Next) {
        if (*Next == '\\')
          ++Next;
        if (Next == End || uint8_t(*Next) < ' ')
          return fail(Start, "name");
        Scratch += *Next;
      }
      Name = StringRef(Scratch).drop_front(First);
    }
    skipBlanks();
    return !Name.empty() || fail(Start, "name");
  }

  const char *Next, *End;
  bool Plain;
  std::string &Scratch;
  const char *Wanted = nullptr;
};

class FdataParser {
public:
  FdataParser(LineReader &Lines, RawProfile &Sum, BranchCache *Cache)
      : Lines(Lines), Sum(Sum), Cache(Cache) {}

  Expected<FdataSummary> run() {
    for (StringRef Line; Lines.next(Line);) {
      if (isBlank(Line.front()))
        Line = Line.ltrim();
      if (Cache && !HasSamples && Cache->tryAdd(Line))
        addKnownLines();
      else if (isDigit(Line.front()))
        parseRecord(Line);
      else if (!parseHeader(Line))
        return failure(Lines.damage().describe(
            Lines.lineNumber(),
            "the header " + quoteForMessage(Line) +
                " follows records of another kind; were files joined?"));
    }
    if (Error Failed = Lines.takeError())
      return Failed;
    if (Seen.Samples == 0)
      Seen.Events.clear();
    Seen.Bolted &= !Seen.empty();
    for (const std::string &Event : Seen.Events)
      Sum.addEvent(Event);
    Sum.Bolted |= Seen.Bolted;
    if (!Seen.empty())
      addRecordings(Sum.Recordings, Recordings);
    return std::move(Seen);
  }

private:
  /// After one cache hit more usually follow, so they are taken in batches.
  void addKnownLines() {
    LineSpan Known = Cache->addKnownLines(Lines.ahead());
    Lines.pass(Known);
    Seen.Branches += 1 + Known.Lines;
  }

  /// A header may come again, as in joined files. Returns false if the records
  /// after it cannot be summed with those before.
  bool parseHeader(StringRef Line) {
    if (Line.equals_insensitive("boltedcollection")) {
      bool Agrees = Seen.Bolted || Seen.empty();
      Seen.Bolted = true;
      return Agrees;
    }
    auto [Word, Rest] = getToken(Line, " \t");
    if (!Word.equals_insensitive("no_lbr")) {
      Lines.skip(quoteForMessage(Word) +
                 " starts neither a record nor a header");
      return true;
    }
    if (!Lines.isTerminated()) {
      Lines.skip("the header may be incomplete");
      return true;
    }

    SmallVector<StringRef> Words;
    SplitString(Rest, Words, " \t");
    for (StringRef Event : Words)
      if (!isEventName(Event)) {
        HasSamples |= Seen.empty();
        Lines.skip(quoteForMessage(Event) + " is not an event's name");
        return true;
      }
    sort(Words);
    std::vector<std::string> Events(Words.begin(), unique(Words));
    if (!Seen.empty() && (!HasSamples || Events != Seen.Events))
      return false;
    HasSamples = true;
    Seen.Events = std::move(Events);
    return true;
  }

  void parseRecord(StringRef Line) {
    FieldParser Fields(Line, Scratch);
    if (Line.front() >= '3') {
      MemoryRecord Access;
      if (Fields.place('3', Access.Instruction) &&
          Fields.place('3', Access.Data) && Fields.count(Access.Count) &&
          Fields.finish())
        return accept(Sum, Access, Seen.Accesses);
    } else if (HasSamples) {
      SampleRecord Sample;
      if (parseSample(Fields, Sample)) {
        if (!takeRecording(Sample.At, Sample.Count))
          accept(Sum, Sample, Seen.Samples);
        return;
      }
    } else {
      BranchRecord Branch;
      if (Fields.place('0', Branch.From) && Fields.place('0', Branch.To) &&
          Fields.count(Branch.Mispredictions, "misprediction count") &&
          Fields.count(Branch.Count) && Fields.finish()) {
        if (takeRecording(Branch.From, Branch.Count))
          return;
        return Cache ? accept(*Cache, Branch, Seen.Branches)
                     : accept(Sum, Branch, Seen.Branches);
      }
      FieldParser Again(Line, Scratch);
      if (SampleRecord Sample; Lines.isTerminated() && Seen.Branches == 0 &&
                               parseSample(Again, Sample))
        return Lines.skip("a sample record needs a 'no_lbr' header");
    }
    Lines.skip(Fields.cause());
  }

  /// If the record at \p At is a recording's summary, stores it and returns
  /// true.
  bool takeRecording(const Place &At, uint64_t Count) {
    if (At.InSymbol)
      return false;
    std::optional<RecordingSummary> Found =
        RecordingSummary::fromPlaceName(At.Name);
    if (Found)
      addRecordings(Recordings, *Found, Count);
    return Found.has_value();
  }

  static bool parseSample(FieldParser &Fields, SampleRecord &Sample) {
    return Fields.place('0', Sample.At) && Fields.count(Sample.Count) &&
           Fields.finish();
  }

  template <class Sink, class Record>
  static void accept(Sink &Into, const Record &Whole, uint64_t &Tally) {
    Into.add(Whole);
    ++Tally;
  }

  LineReader &Lines;
  RawProfile &Sum;
  BranchCache *Cache;
  FdataSummary Seen;
  std::vector<RecordingSummary> Recordings;
  bool HasSamples = false;
  std::string Scratch;
};

} // namespace

bool looksLikeFdata(StringRef Start) {
  Start.consume_front(ByteOrderMark);
  auto [Word, Rest] = getToken(
      Start.ltrim("\r\n").take_until([](char C) { return C == '\n'; }));
  if (Word == "no_lbr" || Word == "boltedcollection")
    return true;
  // A line of `perf script` may also start with one digit, but it is indented.
  return Word.size() == 1 && Word[0] >= '0' && Word[0] <= '5' &&
         !Start.starts_with(" ") && !Rest.contains("PERF_RECORD_");
}

bool isEventName(StringRef Event) {
  // No event's name is a bare number. Such a word comes from a record that was
  // glued to the header.
  return !all_of(Event, isDigit) && all_of(Event, isPrint) &&
         !Event.contains(' ');
}

Expected<FdataSummary> readFdata(LineReader &Lines, RawProfile &Sum,
                                 BranchCache *Cache) {
  return FdataParser(Lines, Sum, Cache).run();
}

Expected<RawProfile> readFdataFile(StringRef Path) {
  Expected<std::unique_ptr<InputStream>> In = InputStream::open(Path);
  if (!In)
    return In.takeError();
  DamageLog Damage((*In)->name(), 1);
  LineReader Lines(**In, Damage);
  RawProfile Raw;
  if (Error Failed = readFdata(Lines, Raw).takeError())
    return Failed;
  if (Raw.empty())
    Damage.warn(0, "the file holds no records");
  if (Error Failed = Damage.firstAsError())
    return Failed;
  return Raw;
}

} // namespace hotweave
