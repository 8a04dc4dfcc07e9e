// Records samples or hardware branch stacks through perf. It attaches to the
// held command, which keeps its environment, signals and exit status.
//
//   perf record -o - | perf script -i - | a thread that sums by address
//
// Nothing is stored on the way, so a recording of any length needs no disk.

#include "profile/formats/perf/AddressInput.h"
#include "profile/formats/perf/PerfScript.h"
#include "profile/record/TimeTally.h"
#include "profile/record/process/FileCatalog.h"
#include "profile/record/process/ProcessTree.h"
#include "profile/support/Subprocess.h"
#include "llvm/ADT/StringExtras.h"
#include <fcntl.h>
#include <sys/socket.h>
#include <thread>
#include <unistd.h>

using namespace llvm;

namespace hotweave {
namespace {

struct PerfSettings {
  unsigned Frequency = 0;
  bool WithBranches = false;
  /// Have the kernel give each file's build ID as it is mapped, which is right
  /// even if the file is replaced later. Needs Linux 5.12.
  bool WithBuildIds = true;
  std::vector<pid_t> Processes;
};

/// One attempt at recording.
class PerfRun {
public:
  PerfRun() = default;
  PerfRun(const PerfRun &) = delete;
  ~PerfRun();

  /// perf cannot tell what a process loaded before it attached, if the file has
  /// since been replaced or its code moved. The process's memory can.
  void noteLoadedCode(pid_t Process);
  /// Returns once perf's events are open.
  Error start(const PerfSettings &Settings);
  Expected<Recording> finish(BinaryList Files);

private:
  size_t identify(const MmapEvent &Event);
  RecordedFile *useFile(size_t Place);
  void readScript();
  Error waitForPerf();

  std::unique_ptr<Subprocess> Perf, Script;
  /// The socket on which perf takes commands.
  int Control = -1;
  std::thread Reader;

  // While Reader runs, only it touches the rest.
  FileCatalog Catalog{{}};
  Mappings Processes{
      [this](const MmapEvent &Event) { return useFile(identify(Event)); }};
  /// The place in the catalog of each file that useFile() has returned.
  DenseMap<const RecordedFile *, size_t> Places;
  TimeTally Time;
  /// What noteLoadedCode found, by process.
  std::map<uint64_t, std::vector<LoadedCode>> Preloaded;
  /// By device, inode and path: the files whose events had no build ID.
  StringMap<size_t> Opened;
  DamageLog Damage{"perf's recording"};
  std::optional<std::string> ReadFailure;
};

} // namespace

PerfRun::~PerfRun() {
  // Ending `perf record` closes the pipes, which ends the script and the
  // reader.
  Perf.reset();
  if (Reader.joinable())
    Reader.join();
  if (Control >= 0)
    close(Control);
}

RecordedFile *PerfRun::useFile(size_t Place) {
  RecordedFile *File = &Catalog.Recorded.Files[Place];
  File->ByFileOffset = true;
  Places[File] = Place;
  return File;
}

void PerfRun::noteLoadedCode(pid_t Process) {
  std::optional<ProcessMemory> Memory = ProcessMemory::open(Process);
  if (!Memory)
    return;
  std::string Maps = readProcFile(Process, "maps");
  Preloaded[Process] = Catalog.findCode({Process, *Memory, parseMaps(Maps)});
  for (const LoadedCode &Code : Preloaded[Process])
    Processes.spaceOf(Process).map(Code.Start, Code.Start + Code.Size,
                                   {useFile(Code.File), Code.FileOffset});
}

static Descriptor openByPath(const MmapEvent &Event) {
  Descriptor File =
      Descriptor::open("/proc/" + Twine(Event.Process) + "/root" + Event.Path);
  // The process may have ended.
  return File ? std::move(File) : Descriptor::open(Event.Path);
}

size_t PerfRun::identify(const MmapEvent &Event) {
  // perf makes up an event for code that was loaded before it attached, and
  // Preloaded knows that code better. Later events come from the kernel.
  if (auto Known = Preloaded.find(Event.Process); Known != Preloaded.end()) {
    auto Code = find_if(Known->second, [&](const LoadedCode &Next) {
      return Event.Start < Next.Start + Next.Size &&
             Next.Start < Event.Start + Event.Size;
    });
    if (Code != Known->second.end()) {
      size_t File = Code->File;
      if (Event.Start + Event.Size >= Code->Start + Code->Size)
        Known->second.erase(Code);
      return File;
    }
  }
  if (isAnonymousMemory(Event.Path) && Event.BuildId.empty())
    return Catalog.placeOf("", 0, "[generated code]");
  if (!Event.BuildId.empty() || !Event.Path.starts_with("/"))
    return Catalog.placeOf(Event.BuildId, 0, Event.Path);

  auto [Entry, IsNew] = Opened.try_emplace((Event.Inode + Event.Path).str());
  if (IsNew) {
    std::optional<LoadedElf> Image = LoadedElf::inFile(openByPath(Event));
    Entry->second = Image ? Catalog.placeOf(*Image, Event.Path)
                          : Catalog.placeOf("", 0, Event.Path);
  }
  return Entry->second;
}

void PerfRun::readScript() {
  LineReader Lines(*Script, Damage);
  Error Failed =
      readScriptAddresses(Lines, Processes, Catalog.Recorded).takeError();
  if (!Failed)
    Failed = Script->wait();
  if (Failed)
    ReadFailure = toString(std::move(Failed));
  // This closes the pipe, at which perf could otherwise wait for ever.
  Script.reset();
}

static Words recordCommand(const PerfSettings &Settings) {
  auto Spell = [](pid_t Process) { return std::to_string(Process); };
  // perf itself turns to a timer where there is no cycle counter.
  Words Command = {"perf",
                   "record",
                   "--event=cycles:u",
                   "--freq=" + std::to_string(Settings.Frequency),
                   "--no-buildid-cache",
                   "--no-bpf-event",
                   "--output=-",
                   "--control=fd:0,0",
                   "--pid=" + join(map_range(Settings.Processes, Spell), ",")};
  if (Settings.WithBranches)
    Command.push_back("--branch-filter=any,u");
  if (Settings.WithBuildIds)
    Command.push_back("--buildid-mmap");
  return Command;
}

/// If `perf record` and the reader both fail, it reports whichever failed
/// first.
Error PerfRun::waitForPerf() {
  Error Recorded = Perf->wait();
  Reader.join();
  if (!ReadFailure)
    return Recorded;
  if (Recorded && !Perf->messages().empty())
    return Recorded;
  consumeError(std::move(Recorded));
  return failure(*ReadFailure);
}

Error PerfRun::start(const PerfSettings &Settings) {
  int Ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends) != 0)
    return systemFailure("cannot start perf");
  Control = Ends[0];
  Error Failed =
      Subprocess::start(recordCommand(Settings), Ends[1]).moveInto(Perf);
  close(Ends[1]);
  if (Failed)
    return Failed;

  Words Printer = perfScriptCommand(Settings.WithBranches);
  Printer.push_back("--input=-");
  int Pipe = Perf->releaseOutput();
  Failed = Subprocess::start(Printer, Pipe).moveInto(Script);
  close(Pipe);
  if (Failed)
    return Failed;
  Processes.NoteSample = [this, Period = 1.0 / Settings.Frequency](
                             const AddressSpace &Space, FilePlace Where) {
    Time.note(Places[Space.firstFile()], Places[Where.File], Where.Offset,
              Period);
  };
  Reader = std::thread([this] { readScript(); });

  constexpr StringLiteral Request = "enable\n";
  char Answer[8];
  if (send(Control, Request.data(), Request.size(), MSG_NOSIGNAL) > 0 &&
      recv(Control, Answer, sizeof Answer, 0) > 0)
    return Error::success();
  Failed = waitForPerf();
  return Failed ? std::move(Failed) : failure("perf ended before recording");
}

/// Judges by addresses alone, so that no symbols are needed.
static void judge(RecordedFile &File) {
  RawProfile Places;
  for (const AddressRecord &Next : File.Counts.records())
    if (Next.What == AddressRecord::Branch ||
        Next.What == AddressRecord::Sample)
      Places.add(BranchRecord{
          {false, "", Next.From}, {false, "", Next.To}, 0, Next.Count});
  Quality Judged = judgeObservations(Places);
  Judged.Bursts = static_cast<double>(File.Samples);
  keepQuality(File, Judged);
}

static Expected<RecordedBinary> extract(const UnboundProfile &Recorded,
                                        const Binary &File, DamageLog &Damage) {
  if (std::optional<std::string> Cause = whyNotRecorded(Recorded, File))
    return failure("perf took no sample in '" + File.path() + "': " + *Cause);
  RecordedBinary Result;
  Expected<CodeFit> Fit = symbolize(Recorded, File, Result.Counts);
  if (Error Cause = Fit ? checkFit(*Fit, File, Damage) : Fit.takeError())
    return Cause;
  Result.Judged = judgeProfile(Result.Counts);
  Result.Share = timeShare(Recorded, File);
  return Result;
}

Expected<Recording> PerfRun::finish(BinaryList Files) {
  // Once perf has been waited for, its own page faults would count too.
  TimeTally::Usage AtEnd = TimeTally::usageOfChildren();
  Perf->interrupt();
  if (Error Cause = waitForPerf())
    return Cause;
  Recording Result;
  Result.Unbound = std::move(Catalog.Recorded);
  for_each(Result.Unbound.Files, judge);
  for (const Binary *File : Files)
    if (auto &Recorded = Result.Binaries.emplace_back(
            extract(Result.Unbound, *File, Damage)))
      Time.keep(Result.Unbound, Files, *File, AtEnd, Recorded->Counts);
  append_range(Result.Warnings, Damage.messages());
  return Result;
}

static std::vector<pid_t> liveProcesses(ProcessTree &Tree) {
  Tree.scan();
  return {Tree.processes().begin(), Tree.processes().end()};
}

/// perf gives up if one of its processes ends while it starts, as a server's
/// children do. So it is tried again with those that are left. It follows new
/// children by itself.
static Expected<std::unique_ptr<PerfRun>> attach(const Workload &Work,
                                                 PerfSettings Settings) {
  ProcessTree Tree(Work.processes());
  Settings.Processes = liveProcesses(Tree);
  for (;;) {
    if (Settings.Processes.empty())
      return failure("the process has ended");
    auto Run = std::make_unique<PerfRun>();
    if (Work.isAttached())
      for (pid_t Process : Settings.Processes)
        Run->noteLoadedCode(Process);
    Error Cause = Run->start(Settings);
    if (!Cause)
      return Run;

    size_t Tried = Settings.Processes.size();
    Tree.scan();
    erase_if(Settings.Processes,
             [&](pid_t Process) { return !Tree.processes().count(Process); });
    if (Settings.Processes.size() == Tried) {
      if (!Settings.WithBuildIds)
        return Cause;
      Settings.WithBuildIds = false;
    }
    consumeError(std::move(Cause));
  }
}

static Expected<Recording> record(Workload &Work, BinaryList Files,
                                  const PerfSettings &Settings) {
  if (Error Cause = Work.spawn())
    return Cause;
  Expected<std::unique_ptr<PerfRun>> Run = attach(Work, Settings);
  if (!Run)
    return Run.takeError();
  if (Error Cause = Work.release())
    return Cause;
  Work.awaitEnd();
  return (*Run)->finish(Files);
}

Expected<Recording> recordBranchStacks(Workload &Work, BinaryList Files,
                                       unsigned Frequency) {
  return record(Work, Files, {Frequency, /*WithBranches=*/true});
}

Expected<Recording> recordSamples(Workload &Work, BinaryList Files,
                                  unsigned Frequency) {
  return record(Work, Files, {Frequency, /*WithBranches=*/false});
}

} // namespace hotweave
