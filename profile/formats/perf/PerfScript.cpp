// Reads the text of `perf script`. A sample's line is, with any part optional,
//
//   command pid/tid [cpu] time: period event: address symbol (file) branches...
//
// and a side-band event's line has PERF_RECORD_ after the same opening.

#include "profile/formats/perf/AddressInput.h"
#include "profile/formats/perf/Mappings.h"
#include "profile/formats/perf/Perf.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace hotweave {
namespace {

constexpr StringLiteral EventPrefix = "PERF_RECORD_";
constexpr uint64_t KernelStart = 0xffff800000000000;

struct StackEntry {
  uint64_t From = 0, To = 0;
  bool Mispredicted = false, Taken = true;
};

/// What precedes a sample's branches.
struct SampleHead {
  std::optional<uint64_t> Task, Address;
  StringRef Event;
};

class ScriptReader {
public:
  ScriptReader(const Binary *File, ArrayRef<std::string> RecordedPaths)
      : Processes(File, RecordedPaths) {
    if (File)
      Counts.emplace(*File);
  }

  Error readLine(StringRef Line);

  Mappings Processes;
  std::optional<AddressProfile> Counts;
  StringSet<> Events;
  uint64_t Stacks = 0, Samples = 0, Lost = 0;

private:
  Error readEvent(StringRef Text);
  SampleHead parseHead(ArrayRef<StringRef> Fields) const;
  void addStack(ArrayRef<StackEntry> Stack, const AddressSpace &Space);
};

} // namespace

static bool isStackEntry(StringRef Word) {
  return Word.starts_with_insensitive("0x") && Word.contains('/');
}

/// `from/to/prediction/...`, where an address may be followed by `(file)`.
static std::optional<StackEntry> parseStackEntry(StringRef Word) {
  StackEntry Entry;
  for (uint64_t *Address : {&Entry.From, &Entry.To}) {
    if (!Word.consume_front_insensitive("0x") ||
        Word.consumeInteger(16, *Address))
      return std::nullopt;
    if (Word.starts_with("("))
      Word = Word.substr(Word.find(")/")).substr(1);
    if (!Word.consume_front("/"))
      return std::nullopt;
  }
  StringRef Prediction = Word.split('/').first;
  Entry.Taken = !Prediction.consume_back_insensitive("N");
  Entry.Mispredicted = Prediction.equals_insensitive("M");
  if (!Entry.Mispredicted && !Prediction.equals_insensitive("P") &&
      Prediction != "-")
    return std::nullopt;
  return Entry;
}

/// `pid/tid: [start(size) @ offset identity]: protection path`.
static std::optional<MmapEvent> parseMmap(StringRef Text) {
  auto [Task, AfterTask] = Text.split(": [");
  auto [Range, Description] = AfterTask.split("]: ");
  auto [Extent, Origin] = Range.split(") @ ");
  auto [Offset, Identity] = Origin.split(' ');
  auto [Protection, Path] = Description.split(' ');
  int64_t Process = 0;
  std::optional<uint64_t> Start = parseHex(Extent.split('(').first);
  std::optional<uint64_t> Size = parseHex(Extent.split('(').second);
  std::optional<uint64_t> FileOffset = parseHex(Offset);
  if (Task.split('/').first.trim().getAsInteger(10, Process) || !Start ||
      !Size || !FileOffset || Protection.empty())
    return std::nullopt;
  return MmapEvent{static_cast<uint64_t>(Process),
                   *Start,
                   *Size,
                   *FileOffset,
                   Protection.contains_insensitive('x'),
                   Identity.split('<').second.split('>').first,
                   Path};
}

Error ScriptReader::readEvent(StringRef Text) {
  if (Text.consume_front("MMAP2 ") || Text.consume_front("MMAP ")) {
    std::optional<MmapEvent> Event = parseMmap(Text);
    if (!Event)
      return failure("malformed mmap event");
    Processes.mmap(*Event);
  } else if (Text.consume_front("FORK(")) {
    uint64_t Process = 0, Thread = 0, Parent = 0;
    if (Text.consumeInteger(10, Process) || !Text.consume_front(":") ||
        Text.consumeInteger(10, Thread) || !Text.consume_front("):(") ||
        Text.consumeInteger(10, Parent))
      return failure("malformed fork event");
    Processes.fork(Parent, Process, Thread);
  } else if (Text.consume_front("COMM exec:")) {
    std::optional<uint64_t> Process =
        parseDecimal(Text.rsplit(':').second.split('/').first);
    if (!Process)
      return failure("malformed exec event");
    Processes.exec(*Process);
  } else if (Text.starts_with("LOST")) {
    ++Lost;
  }
  return Error::success();
}

static std::optional<uint64_t> parseTask(StringRef Word) {
  return parseDecimal(Word.split('/').first);
}

static bool isTime(StringRef Word) {
  return Word.consume_back(":") && Word.contains('.') &&
         Word.find_first_not_of("0123456789.") == StringRef::npos;
}

SampleHead ScriptReader::parseHead(ArrayRef<StringRef> Fields) const {
  SampleHead Head;
  // The address follows the event, or else the time, or else the task.
  const StringRef *Time = find_if(Fields, isTime);
  const StringRef *Event = std::find_if(
      Time == Fields.end() ? Fields.begin() : Time + 1, Fields.end(),
      [](StringRef Word) { return Word.ends_with(":"); });
  const StringRef *Opening = std::min(Time, Event);
  const StringRef *Address = Fields.end();
  if (Event != Fields.end()) {
    Head.Event = *Event;
    Address = Event + 1;
  } else if (Time != Fields.end()) {
    Address = Time + 1;
  } else if (Fields.size() == 1) {
    std::optional<uint64_t> Task = parseTask(Fields[0]);
    if (!Task || !Processes.knows(*Task))
      Opening = Address = Fields.begin();
  } else if (!Fields.empty()) {
    Opening = Address = Fields.end() - 1;
  }

  for (StringRef Word : make_range(Fields.begin(), Opening))
    if (std::optional<uint64_t> Task = parseTask(Word))
      if (!Head.Task || !Processes.knows(*Head.Task))
        Head.Task = Task;
  if (Address != Fields.end())
    Head.Address = parseHex(*Address);
  return Head;
}

/// The newest entry is first; between two entries the code ran straight on.
void ScriptReader::addStack(ArrayRef<StackEntry> Stack,
                            const AddressSpace &Space) {
  std::optional<uint64_t> RunEnd;
  for (const StackEntry &Entry : Stack) {
    if (Entry.From >= KernelStart || Entry.To >= KernelStart)
      continue;
    uint64_t From = Space.translate(Entry.From), To = Space.translate(Entry.To);
    if (Entry.Taken)
      Counts->addBranch(From, To, 1, Entry.Mispredicted);
    else
      Counts->addRun(From, To, 1);
    if (RunEnd) {
      Counts->addReturn(From, To, 1);
      Counts->addRun(To, *RunEnd, 1);
    }
    RunEnd = From;
  }
}

Error ScriptReader::readLine(StringRef Line) {
  if (Line.starts_with("#"))
    return Error::success();
  if (size_t At = Line.find(EventPrefix); At != StringRef::npos)
    return readEvent(Line.drop_front(At + EventPrefix.size()));

  LineWords Fields = splitWords(Line);
  const StringRef *FirstEntry = find_if(Fields, isStackEntry);
  SmallVector<StackEntry, 32> Stack;
  for (StringRef Word : ArrayRef<StringRef>(FirstEntry, Fields.end())) {
    std::optional<StackEntry> Entry = parseStackEntry(Word);
    if (!Entry)
      return failure("bad branch " + quoteForMessage(Word));
    Stack.push_back(*Entry);
  }
  SampleHead Head = parseHead({Fields.begin(), FirstEntry});
  const AddressSpace &Space = Processes.of(Head.Task);
  if (!Stack.empty()) {
    ++Stacks;
    if (Counts)
      addStack(Stack, Space);
    return Error::success();
  }
  if (Head.Task && Fields.size() == 1)
    return Error::success();
  if (!Head.Address)
    return failure("no sample address; to leave call chains out, give perf "
                   "script -G");
  ++Samples;
  if (!Head.Event.empty())
    Events.insert(Head.Event);
  if (Counts)
    Counts->addSample(Space.translate(*Head.Address), 1);
  return Error::success();
}

bool looksLikePerfScript(StringRef Head) {
  return any_of(leadingLines(Head), [](StringRef Line) {
    LineWords Fields = splitWords(Line);
    if (Line.contains(EventPrefix) || any_of(Fields, isStackEntry))
      return true;
    if (Fields.size() == 2 && parseTask(Fields[0]) && parseHex(Fields[1]))
      return true;
    for (size_t Index = 1; Index < Fields.size(); ++Index)
      if (Fields[Index - 1].ends_with(":") && Fields[Index].size() >= 6 &&
          all_of(Fields[Index], isHexDigit))
        return true;
    return false;
  });
}

Expected<uint64_t> readPerfScript(LineReader &Lines, const Binary *File,
                                  RawProfile &Sum,
                                  ArrayRef<std::string> RecordedPaths) {
  ScriptReader Reader(File, RecordedPaths);
  for (StringRef Line; Lines.next(Line);)
    if (Error Cause = Reader.readLine(Line))
      Lines.skip(toString(std::move(Cause)));
  if (Error Cause = Lines.takeError())
    return Cause;
  DamageLog &Damage = Lines.damage();
  if (Reader.Lost != 0)
    Damage.warn(0, "perf lost events " + Twine(Reader.Lost) +
                       " times; record at a lower frequency");
  uint64_t Records = Reader.Stacks != 0 ? Reader.Stacks : Reader.Samples;
  if (!File || Records == 0)
    return Records;

  if (std::optional<std::string> Cause = Reader.Processes.whyUnmapped())
    return failure(Damage.describe(0, *Cause));
  if (Reader.Stacks != 0)
    Reader.Counts->dropSamples();
  else
    for (StringRef Event : Reader.Events.keys())
      Sum.addEvent(Event);
  if (Error Cause = translateChecked(*Reader.Counts, *File, Damage, Sum))
    return Cause;
  return Records;
}

} // namespace hotweave
