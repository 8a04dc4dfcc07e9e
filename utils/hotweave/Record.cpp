// `hotweave record`: runs a command, or watches a process, and writes a
// profile.

#include "profile/formats/Fdata.h"
#include "profile/record/Recording.h"
#include "profile/support/Failure.h"
#include "profile/support/OutputFile.h"
#include "utils/hotweave/Subcommand.h"
#include "utils/profiles/BoundProfiles.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include <unistd.h>

using namespace llvm;
using namespace hotweave;

static int runRecord(ArrayRef<std::string> Command);

namespace {

enum class Mode { Auto, Lbr, Trace, Sample, Exact };

constexpr Seconds LiveMaxPause{0.002};
constexpr double LiveOverhead = 0.05;
constexpr double ShortestMaxPause = 0.1;
constexpr StringLiteral EraseLine = "\r\033[K";

Subcommand Record("record", "Run a command and record its profile", runRecord,
                  Subcommand::TakesCommand);

cl::opt<std::string>
    Output("o", cl::sub(Record), cl::value_desc("file"),
           cl::desc("The profile: .hwp by suffix, else fdata"));
cl::opt<Mode> ChosenMode(
    "mode", cl::sub(Record), cl::init(Mode::Auto), cl::desc("How to record"),
    cl::values(
        clEnumValN(Mode::Auto, "auto",
                   "lbr, else trace, else sample (default)"),
        clEnumValN(Mode::Lbr, "lbr", "hardware branch records, through perf"),
        clEnumValN(Mode::Trace, "trace", "branches in bursts, through ptrace"),
        clEnumValN(Mode::Sample, "sample", "plain samples, through perf"),
        clEnumValN(Mode::Exact, "exact", "every branch, through llvm-bolt")));
cl::list<std::string>
    BinaryPaths("binary", cl::sub(Record), cl::value_desc("file"),
                cl::desc("A program or library to profile; may be repeated "
                         "(default: the command's executable)"));
cl::opt<int> Pid("pid", cl::sub(Record), cl::value_desc("process"),
                 cl::desc("Record a running process and its children"));
cl::opt<double>
    TimeLimit("duration", cl::sub(Record), cl::value_desc("seconds"),
              cl::desc("With --pid: how long (default: until Ctrl-C)"));
cl::opt<unsigned>
    Frequency("frequency", cl::sub(Record), cl::init(10000),
              cl::value_desc("hertz"),
              cl::desc("lbr, sample: samples a second (default: 10000)"));
cl::opt<double> Overhead("overhead", cl::sub(Record), cl::value_desc("percent"),
                         cl::desc("trace: bound on the slow-down (default: 30, "
                                  "after a denser start; with --pid, 5)"));
cl::opt<double> MaxPause("max-pause", cl::sub(Record),
                         cl::value_desc("milliseconds"),
                         cl::desc("trace: bound on each pause (default: 50; "
                                  "with --pid, 2)"));
cl::opt<double>
    Budget("budget", cl::sub(Record), cl::value_desc("seconds"),
           cl::desc("trace: bound on all pauses together (default: 10)"));

} // namespace

static bool isGiven(const cl::Option &Option) {
  return Option.getNumOccurrences() != 0;
}

static Error checkUsage(ArrayRef<std::string> Command) {
  if (Output.empty())
    return failure("record needs -o FILE");
  if (Command.empty() != isGiven(Pid))
    return failure("record needs either '-- COMMAND...' or --pid");
  if (isGiven(TimeLimit) && !isGiven(Pid))
    return failure("--duration needs --pid");
  if (isGiven(Pid) && ChosenMode == Mode::Exact)
    return failure("--mode exact cannot record a running process");
  if (Output == "-" && BinaryPaths.size() > 1)
    return failure("several binaries cannot share standard output");

  bool MayTrace = ChosenMode == Mode::Auto || ChosenMode == Mode::Trace;
  bool MayUsePerf = ChosenMode != Mode::Trace && ChosenMode != Mode::Exact;
  const std::tuple<const cl::Option &, double, bool> Numbers[] = {
      {Pid, Pid, true},
      {TimeLimit, TimeLimit, true},
      {Frequency, Frequency, MayUsePerf},
      {Overhead, Overhead, MayTrace},
      {MaxPause, MaxPause, MayTrace},
      {Budget, Budget, MayTrace}};
  for (auto [Option, Value, Applies] : Numbers) {
    if (isGiven(Option) && !Applies)
      return failure("--" + Option.ArgStr + " does not apply to this mode");
    if (isGiven(Option) && !(Value > 0 && Value <= INT_MAX))
      return failure("--" + Option.ArgStr + " must be a positive number");
  }

  if (isGiven(MaxPause) && MaxPause < ShortestMaxPause)
    return failure("--max-pause must be at least 0.1 (milliseconds)");

  StringSet<> Names;
  for (StringRef Path : BinaryPaths)
    if (!Names.insert(sys::path::filename(Path)).second)
      return failure("two binaries are called '" + sys::path::filename(Path) +
                     "', so their profiles would be too");
  return Error::success();
}

static bool wantsBoundProfile() {
  return StringRef(Output).ends_with_insensitive(".hwp");
}

/// With several binaries, `p.hwp` becomes `p.NAME.hwp` for each.
static std::string outputFor(const Binary &File) {
  if (BinaryPaths.size() < 2)
    return Output;
  StringRef Suffix = sys::path::extension(Output);
  return (StringRef(Output).drop_back(Suffix.size()) + "." +
          sys::path::filename(File.path()) + Suffix)
      .str();
}

static Expected<std::string> executableOf(const Workload &Work) {
  if (Work.isAttached())
    return ("/proc/" + Twine(Pid) + "/exe").str();
  ErrorOr<std::string> Path = sys::findProgramByName(Work.Command[0]);
  if (!Path || !sys::fs::exists(*Path))
    return failure("cannot run '" + Work.Command[0] + "': no such program");
  return *Path;
}

/// Finds before the run what would otherwise waste it.
static Error checkRecordable(const Binary &File) {
  if (File.isStripped())
    return failure("'" + File.path() + "' is stripped");
  if (none_of(File.segments(), [](Segment Part) { return Part.IsExecutable; }))
    return failure("'" + File.path() + "' holds no code");
  if (wantsBoundProfile() &&
      none_of(File.object().sections(), [](object::ELFSectionRef Section) {
        return Section.getType() == ELF::SHT_LLVM_BB_ADDR_MAP;
      }))
    return failure("'" + File.path() +
                   "' has no block map, which .hwp needs: link it with the "
                   "output of 'hotweave flags', or record fdata");
  return Error::success();
}

static Error checkWritable(const Binary &File) {
  std::string Path = outputFor(File);
  if (sys::fs::equivalent(Path, File.path()) || sys::fs::is_directory(Path))
    return failure("will not replace '" + Path + "' with a profile");
  if (Path == "-" || sys::fs::exists(Path))
    return Error::success();
  StringRef Folder = sys::path::parent_path(Path);
  std::error_code Cause = sys::fs::access(Folder.empty() ? "." : Folder,
                                          sys::fs::AccessMode::Write);
  return Cause ? createFileError(Path, Cause) : Error::success();
}

static Expected<std::vector<std::unique_ptr<Binary>>>
openBinaries(const Workload &Work) {
  if (Work.isAttached() && kill(Pid, 0) != 0)
    return failure("process " + Twine(Pid) + ": " +
                   errnoAsErrorCode().message());
  Expected<std::string> Executable = executableOf(Work);
  if (!Executable)
    return Executable.takeError();
  std::vector<std::string> Paths = BinaryPaths;
  if (Paths.empty()) {
    SmallString<128> Real;
    Paths.push_back(sys::fs::is_symlink_file(*Executable) &&
                            !sys::fs::real_path(*Executable, Real)
                        ? Real.str().str()
                        : *Executable);
  }

  std::vector<std::unique_ptr<Binary>> Files;
  for (const std::string &Path : Paths) {
    Expected<std::unique_ptr<Binary>> File = Binary::open(Path);
    Error Cause = File ? checkRecordable(**File) : File.takeError();
    if (Cause && BinaryPaths.empty())
      return failure(toString(std::move(Cause)) +
                     "; --binary names the file to profile");
    if (Cause)
      return Cause;
    if (Error Unwritable = checkWritable(**File))
      return Unwritable;
    Files.push_back(std::move(*File));
  }
  return Files;
}

static Mode chooseMode(const Workload &Work) {
  Error NoStacks = checkBranchStacks();
  if (!NoStacks) {
    reportNote("recording with --mode lbr: this machine has hardware branch "
               "records");
    return Mode::Lbr;
  }
  std::string Why = toString(std::move(NoStacks));
  if (Error NoTracing = checkTracing(Work)) {
    reportNote("recording with --mode sample: " + Why + ", and " +
               toString(std::move(NoTracing)));
    return Mode::Sample;
  }
  reportNote("recording with --mode trace: " + Why);
  return Mode::Trace;
}

static TraceSettings traceSettings() {
  TraceSettings Settings;
  Settings.WarmUp = !isGiven(Overhead) && !isGiven(Pid);
  if (isGiven(Overhead))
    Settings.Overhead = Overhead / 100;
  else if (isGiven(Pid))
    Settings.Overhead = LiveOverhead;
  if (isGiven(MaxPause))
    Settings.MaxPause = Seconds(MaxPause / 1000);
  else if (isGiven(Pid))
    Settings.MaxPause = LiveMaxPause;
  if (isGiven(Budget))
    Settings.Budget = Seconds(Budget);
  return Settings;
}

static Expected<Recording> recordInMode(Workload &Work, BinaryList Files) {
  switch (ChosenMode == Mode::Auto ? chooseMode(Work) : ChosenMode.getValue()) {
  case Mode::Lbr:
    if (Error Cause = checkBranchStacks())
      return failure(toString(std::move(Cause)) +
                     "; use --mode trace, exact or sample");
    return recordBranchStacks(Work, Files, Frequency);
  case Mode::Trace:
    if (Error Cause = checkTracing(Work))
      return failure(toString(std::move(Cause)) +
                     "; use --mode lbr, exact or sample");
    return recordTrace(Work, Files, traceSettings());
  case Mode::Exact:
    return recordExact(Work, Files);
  default:
    return recordSamples(Work, Files, Frequency);
  }
}

static Error writeProfile(const RecordedBinary &Recorded, const Binary &File) {
  std::string Path = outputFor(File);
  if (wantsBoundProfile()) {
    Expected<Profile> Bound = bindAndReport(Recorded.Counts, File);
    if (!Bound)
      return Bound.takeError();
    if (Error Cause = writeBoundProfile(Path, std::move(*Bound)))
      return Cause;
  } else if (Error Cause = writeOutput(Path, [&](raw_ostream &Out) {
               return writeFdata(Recorded.Counts, Out);
             })) {
    return Cause;
  }
  reportNote(Path + ": " + describe(Recorded.Counts, Recorded.Judged));
  return Error::success();
}

static bool ownsTerminal() {
  return tcgetpgrp(STDERR_FILENO) == getpgid(getppid());
}

static Error recordAndWrite(Workload &Work) {
  Expected<std::vector<std::unique_ptr<Binary>>> Opened = openBinaries(Work);
  if (!Opened)
    return Opened.takeError();
  std::vector<const Binary *> Files;
  for (const std::unique_ptr<Binary> &File : *Opened)
    Files.push_back(File.get());

  // The cursor goes back to the margin, for the command's own output.
  Work.ShowProgress = [](Seconds Elapsed) {
    if (ownsTerminal())
      errs() << formatv("{0}hotweave: recording, {1:F0} s\r", EraseLine,
                        Elapsed.count())
                    .str();
  };
  Expected<Recording> Result = recordInMode(Work, Files);
  if (ownsTerminal())
    errs() << "\033[K";
  if (!Result)
    return Result.takeError();
  if (Work.isAbandoned()) {
    for (Expected<RecordedBinary> &Recorded : Result->Binaries)
      consumeError(Recorded.takeError());
    return Error::success();
  }

  for_each(Result->Notes, reportNote);
  for_each(Result->Warnings, reportWarning);
  Error Failures = Error::success();
  for (auto [File, Recorded] : zip(Files, Result->Binaries))
    Failures = joinErrors(std::move(Failures),
                          Recorded ? writeProfile(*Recorded, *File)
                                   : Recorded.takeError());
  return Failures;
}

static int runRecord(ArrayRef<std::string> Command) {
  if (Error Cause = checkUsage(Command))
    return usageError(toString(std::move(Cause)));
  std::optional<Seconds> Limit;
  if (isGiven(TimeLimit))
    Limit = Seconds(TimeLimit);
  Workload Work = Command.empty() ? Workload(Pid, Limit) : Workload(Command);
  return Work.runShielded([&] {
    int Own = exitWith(recordAndWrite(Work));
    return Work.exitStatus() != 0 ? Work.exitStatus() : Own;
  });
}
