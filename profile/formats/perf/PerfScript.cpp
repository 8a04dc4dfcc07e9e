// Reads the text of `perf script`. A sample's line is, with any part optional,
//
//   command pid/tid [cpu] time: period event: address symbol (file) branches...
//
// and a side-band event's line has PERF_RECORD_ after the same opening.

#include "profile/formats/perf/PerfScript.h"
#include "profile/formats/perf/AddressInput.h"
#include "profile/formats/perf/BranchStack.h"
#include "profile/formats/perf/Perf.h"
#include "profile/support/Sorting.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace hotweave {
namespace {

constexpr StringLiteral EventPrefix = "PERF_RECORD_";

/// What precedes a sample's branches.
struct SampleHead {
  std::optional<uint64_t> Task, Address;
  StringRef Event;
};

class ScriptReader {
public:
  explicit ScriptReader(Mappings &Processes) : Processes(Processes) {}

  Error readLine(StringRef Line);

  ScriptSummary Seen;
  StringSet<> Events;
  uint64_t Lost = 0;
  /// Samples that fell in none of the counted files.
  uint64_t Elsewhere = 0;

private:
  Error readEvent(StringRef Text);
  SampleHead parseHead(ArrayRef<StringRef> Fields) const;
  Error readStack(StringRef Text, const AddressSpace &Space);
  void noteTime(const AddressSpace &Space, FilePlace Where);

  Mappings &Processes;
};

} // namespace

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
                   Identity,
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

void ScriptReader::noteTime(const AddressSpace &Space, FilePlace Where) {
  if (Where.File && Processes.NoteSample)
    Processes.NoteSample(Space, Where);
  if (Where.File)
    ++Where.File->Time;
  else
    ++Elsewhere;
}

Error ScriptReader::readStack(StringRef Text, const AddressSpace &Space) {
  Expected<BranchStack> Stack = parseBranchStack(Text);
  if (!Stack)
    return Stack.takeError();
  ++Seen.Stacks;
  countBranchStack(*Stack, Space);
  if (!Stack->empty())
    noteTime(Space, Space.locate(Stack->front().To));
  return Error::success();
}

Error ScriptReader::readLine(StringRef Line) {
  if (size_t At = Line.find(EventPrefix); At != StringRef::npos)
    return readEvent(Line.drop_front(At + EventPrefix.size()));

  size_t StackStart = findBranchStack(Line);
  LineWords Fields = splitWords(Line.take_front(StackStart));
  SampleHead Head = parseHead(Fields);
  const AddressSpace &Space = Processes.of(Head.Task);
  if (StackStart < Line.size())
    return readStack(Line.drop_front(StackStart), Space);
  // Without this check, such a line would be read as a plain sample.
  if (Line.contains("/-/-/"))
    return failure("branches are named by symbol; give perf script -F brstack");
  bool IsEmptyStack = Head.Task && Fields.size() == 1;
  if (IsEmptyStack)
    return Error::success();
  if (!Head.Address)
    return failure("no sample address; to leave call chains out, give perf "
                   "script -G");
  ++Seen.Samples;
  if (!Head.Event.empty())
    Events.insert(Head.Event);
  FilePlace Where = Space.locate(*Head.Address);
  noteTime(Space, Where);
  if (Where.File) {
    Where.File->Counts.addSample(Where.Offset, 1);
    ++Where.File->Samples;
  }
  return Error::success();
}

bool looksLikePerfScript(StringRef Head) {
  return any_of(leadingLines(Head), [](StringRef Line) {
    LineWords Fields = splitWords(Line);
    if (Line.contains(EventPrefix) || findBranchStack(Line) < Line.size())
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

Expected<ScriptSummary> readScriptAddresses(LineReader &Lines,
                                            Mappings &Processes,
                                            UnboundProfile &Recorded) {
  ScriptReader Reader(Processes);
  DamageLog &Damage = Lines.damage();
  for (StringRef Line; Lines.next(Line);) {
    if (!Line.starts_with("#")) {
      if (Error Cause = Reader.readLine(Line))
        Lines.skip(toString(std::move(Cause)));
    } else if (Error Cause = checkBranchFilters(Line)) {
      return failure(
          Damage.describe(Lines.lineNumber(), toString(std::move(Cause))));
    }
  }
  if (Error Cause = Lines.takeError())
    return Cause;
  if (Reader.Lost != 0)
    Damage.warn(0, "perf lost events " + Twine(Reader.Lost) +
                       " times; record at a lower frequency");

  if (Reader.Elsewhere != 0) {
    RecordedFile &Rest = Recorded.Files.emplace_back();
    Rest.Path = "[unknown code]";
    Rest.Time = static_cast<double>(Reader.Elsewhere);
  }
  if (Reader.Seen.Stacks != 0) {
    for (RecordedFile &Ran : Recorded.Files)
      Ran.Counts.dropSamples();
    return Reader.Seen;
  }
  for (StringRef Event : Reader.Events.keys())
    Recorded.Events.push_back(withoutCoreKind(Event));
  sortDistinct(Recorded.Events);
  return Reader.Seen;
}

std::vector<std::string> perfScriptCommand(bool WithBranches) {
  return {"perf", "script", "--fields",
          WithBranches ? "pid,brstack" : "pid,event,ip",
          // perf then loads no symbols, which are not printed anyway.
          "--symfs=/dev/null", "--hide-call-graph", "--show-mmap-events",
          "--show-task-events", "--show-lost-events"};
}

} // namespace hotweave
