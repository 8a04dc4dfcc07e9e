// Picks one binary's counts out of perf's text, or out of perf.data, which is
// streamed through `perf script`.

#include "profile/formats/perf/AddressInput.h"
#include "profile/formats/perf/BranchStack.h"
#include "profile/formats/perf/Perf.h"
#include "profile/formats/perf/PerfScript.h"
#include "profile/support/Subprocess.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace hotweave {
namespace {

/// Facts that perf.data holds, but that `perf script` does not print.
struct PerfHeader {
  StringMap<std::string> BuildIdsByPath;
  /// Paths under which more than one build ran.
  std::vector<std::string> Ambiguous;
  bool HasWholeStacks = false;
};

class BinaryFinder {
public:
  BinaryFinder(const Binary *File, const PerfHeader &Header, DamageLog &Damage)
      : File(File), Header(Header), Damage(Damage) {}

  RecordedFile *find(const MmapEvent &Event);
  /// Without mmap events, a program that is not position-independent is still
  /// where it was linked.
  void mapAsLinked(AddressSpace &Space);

  UnboundProfile Recorded;

private:
  const Binary *File;
  const PerfHeader &Header;
  DamageLog &Damage;
  /// By build ID and path; null for a file that is not the binary.
  StringMap<RecordedFile *> Known;
};

} // namespace

static RecordedFile &addFile(const MmapEvent &Event, const PerfHeader &Header,
                             UnboundProfile &Recorded) {
  StringRef Path = Event.Path;
  Path.consume_back(" (deleted)");
  RecordedFile &Ran = Recorded.Files.emplace_back();
  Ran.Path = Path.str();
  Ran.ByFileOffset = true;
  // The event's own build ID is preferred, because one path may have held
  // several builds during the recording.
  Ran.BuildId = Event.BuildId.empty() ? Header.BuildIdsByPath.lookup(Event.Path)
                                      : Event.BuildId.lower();
  return Ran;
}

/// Warns, and returns true, if the mapping's build ID is a guess.
static bool warnIfAmbiguous(const MmapEvent &Event, const RecordedFile &Ran,
                            const PerfHeader &Header, DamageLog &Damage) {
  if (!Event.BuildId.empty() || !is_contained(Header.Ambiguous, Event.Path))
    return false;
  Damage.warn(0, "several builds ran as '" + Ran.Path +
                     "', and cannot be told apart; give perf record "
                     "--buildid-mmap");
  return true;
}

RecordedFile *BinaryFinder::find(const MmapEvent &Event) {
  auto [Entry, IsNew] = Known.try_emplace((Event.BuildId + Event.Path).str());
  if (!IsNew || !File)
    return Entry->second;
  RecordedFile &Ran = addFile(Event, Header, Recorded);
  if (!Ran.is(*File))
    return nullptr;
  warnIfAmbiguous(Event, Ran, Header, Damage);
  Entry->second = &Ran;
  return &Ran;
}

void BinaryFinder::mapAsLinked(AddressSpace &Space) {
  RecordedFile &Ran = Recorded.Files.emplace_back();
  Ran.Path = File->path().str();
  Ran.ByFileOffset = true;
  for (const Segment &Part : File->segments())
    if (Part.IsExecutable)
      Space.map(Part.Address, Part.Address + Part.Size,
                {&Ran, Part.FileOffset});
}

static Expected<uint64_t> readScript(LineReader &Lines, const Binary *File,
                                     RawProfile &Sum,
                                     const PerfHeader &Header) {
  DamageLog &Damage = Lines.damage();
  BinaryFinder Finder(File, Header, Damage);
  Mappings Processes(
      [&](const MmapEvent &Event) { return Finder.find(Event); });
  if (File && !File->isPositionIndependent())
    Finder.mapAsLinked(Processes.Fallback);
  Expected<ScriptSummary> Seen =
      readScriptAddresses(Lines, Processes, Finder.Recorded);
  if (!Seen)
    return Seen.takeError();
  if (!File || Seen->records() == 0)
    return Seen->records();

  auto Refuse = [&](const Twine &Cause) {
    return failure(Damage.describe(0, Cause));
  };
  if (!Processes.sawMmap() && File->isPositionIndependent())
    return Refuse("'" + File->path() +
                  "' is position-independent, so the text needs mmap events: "
                  "give perf script --show-mmap-events --show-task-events");
  // With mmap events, the binary counts only where they map it. So drop the
  // mapping that mapAsLinked assumed.
  if (Processes.sawMmap() && !File->isPositionIndependent())
    Finder.Recorded.Files.pop_front();
  if (std::optional<std::string> Cause = whyNotRecorded(Finder.Recorded, *File))
    return Refuse(*Cause);

  RawProfile Records;
  Expected<CodeFit> Fit = symbolize(Finder.Recorded, *File, Records);
  if (!Fit)
    return Fit.takeError();
  if (!Header.HasWholeStacks)
    if (Error Cause = checkStacksAreWhole(*Fit))
      return Refuse(toString(std::move(Cause)));
  if (Error Cause = checkFit(*Fit, *File, Damage))
    return Cause;
  Sum.add(Records);
  return Seen->records();
}

Expected<uint64_t> readPerfScript(LineReader &Lines, const Binary *File,
                                  RawProfile &Sum) {
  return readScript(Lines, File, Sum, {});
}

bool looksLikePerfData(StringRef Head) { return Head.starts_with("PERFILE2"); }

static std::vector<std::string> withInput(std::vector<std::string> Command,
                                          StringRef Path) {
  // Without --force, perf refuses a file that another user recorded.
  append_values(Command, "--force", "--input=" + Path.str());
  return Command;
}

static Error readBuildIds(StringRef Path, const Binary *File,
                          PerfHeader &Header) {
  Expected<std::string> List =
      Subprocess::run(withInput({"perf", "buildid-list"}, Path));
  if (!List)
    return List.takeError();
  for (StringRef Line : split(*List, '\n')) {
    auto [Id, Rest] = Line.split(' ');
    if (Id.ltrim('0').empty())
      continue;
    auto [Entry, IsNew] = Header.BuildIdsByPath.try_emplace(Rest.ltrim(), Id);
    if (IsNew || Entry->second == Id)
      continue;
    Header.Ambiguous.push_back(Entry->first().str());
    if (File && hasBuildId(*File, Id))
      Entry->second = Id.str();
  }
  return Error::success();
}

static Expected<PerfHeader> readHeader(StringRef Path, const Binary *File) {
  if (!sys::fs::is_regular_file(Path))
    return failure("perf.data must be a regular, uncompressed file");
  Expected<std::string> Events =
      Subprocess::run(withInput({"perf", "evlist", "--verbose"}, Path));
  if (!Events)
    return Events.takeError();
  if (Error Cause = checkBranchFilters(*Events))
    return Cause;
  PerfHeader Header;
  Header.HasWholeStacks = StringRef(*Events).contains("BRANCH_STACK");
  if (Error Cause = readBuildIds(Path, File, Header))
    return Cause;
  return Header;
}

/// Gives \p Read the text that `perf script` makes of the file.
static Error
streamPerfData(StringRef Path, DamageLog &Damage, const Binary *File,
               function_ref<Error(LineReader &, const PerfHeader &)> Read) {
  auto Named = [&](Error Cause) {
    return failure(Damage.describe(0, toString(std::move(Cause))));
  };
  Expected<PerfHeader> Header = readHeader(Path, File);
  if (!Header)
    return Named(Header.takeError());
  Expected<std::unique_ptr<Subprocess>> Script = Subprocess::start(
      withInput(perfScriptCommand(Header->HasWholeStacks), Path));
  if (!Script)
    return Named(Script.takeError());
  LineReader Lines(**Script, Damage);
  if (Error Cause = Read(Lines, *Header))
    return Cause;
  if (Error Cause = (*Script)->wait())
    return Named(std::move(Cause));
  return Error::success();
}

Expected<uint64_t> readPerfData(StringRef Path, DamageLog &Damage,
                                const Binary *File, RawProfile &Sum) {
  uint64_t Records = 0;
  auto Read = [&](LineReader &Lines, const PerfHeader &Header) {
    return readScript(Lines, File, Sum, Header).moveInto(Records);
  };
  if (Error Cause = streamPerfData(Path, Damage, File, Read))
    return Cause;
  return Records;
}

Expected<UnboundProfile> readPerfDataUnbound(StringRef Path,
                                             DamageLog &Damage) {
  UnboundProfile Recorded;
  auto Read = [&](LineReader &Lines, const PerfHeader &Header) {
    StringMap<RecordedFile *> Known;
    Mappings Processes([&](const MmapEvent &Event) {
      RecordedFile *&Ran = Known[(Event.BuildId + Event.Path).str()];
      if (!Ran) {
        Ran = &addFile(Event, Header, Recorded);
        if (warnIfAmbiguous(Event, *Ran, Header, Damage))
          Ran->BuildId.clear();
      }
      return Ran;
    });
    return readScriptAddresses(Lines, Processes, Recorded).takeError();
  };
  if (Error Cause = streamPerfData(Path, Damage, nullptr, Read))
    return Cause;
  return Recorded;
}

} // namespace hotweave
