#include "utils/hotweave/cli/RecordOptions.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/cli/Subcommand.h"
#include "utils/hotweave/profiles/AnyProfile.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace hotweave {

static constexpr double ShortestMaxPause = 0.1;

RecordOptions::RecordOptions(cl::SubCommand &Owner)
    : Output("o", cl::sub(Owner), cl::value_desc("file"),
             cl::desc("The profile: .hwp by suffix, else fdata")),
      Mode("mode", cl::sub(Owner), cl::init(RecordingMode::Auto),
           cl::desc("How to record"),
           cl::values(clEnumValN(RecordingMode::Auto, "auto",
                                 "lbr, else trace, else sample (default)"),
                      clEnumValN(RecordingMode::Lbr, "lbr",
                                 "hardware branch records, through perf"),
                      clEnumValN(RecordingMode::Trace, "trace",
                                 "branches in simulated bursts"),
                      clEnumValN(RecordingMode::Sample, "sample",
                                 "plain samples, through perf"),
                      clEnumValN(RecordingMode::Exact, "exact",
                                 "every branch of a counting build"))),
      Unbound("unbound", cl::sub(Owner),
              cl::desc("Record every program and library without symbols, for "
                       "'hotweave merge --binary' to bind later")),
      BinaryPaths("binary", cl::sub(Owner), cl::value_desc("file"),
                  cl::desc("A program or library to profile; may be repeated "
                           "(default: the command's executable)")),
      DebugPaths("debug-file", cl::sub(Owner), cl::value_desc("file"),
                 cl::desc("The file with the symbols; one for each binary")),
      Pids("pid", cl::sub(Owner), cl::value_desc("process"), cl::CommaSeparated,
           cl::desc("Record a running process and its children; may be "
                    "repeated")),
      Cgroup("cgroup", cl::sub(Owner), cl::value_desc("folder"),
             cl::desc("Trace all processes of a service or container, given "
                      "its folder under /sys/fs/cgroup")),
      Duration(
          "duration", cl::sub(Owner), cl::value_desc("seconds"),
          cl::desc("With --pid or --cgroup: how long (default: until Ctrl-C)")),
      Frequency("frequency", cl::sub(Owner), cl::value_desc("hertz"),
                cl::desc("lbr, sample: samples a second (default: 10000)")),
      Overhead("overhead", cl::sub(Owner), cl::value_desc("percent"),
               cl::desc("trace: bound on the slow-down (default: 30, more at "
                        "first and less later; for running processes, 0.5)")),
      MaxPause("max-pause", cl::sub(Owner), cl::value_desc("milliseconds"),
               cl::desc("trace: bound on each pause (default: 50; for running "
                        "processes, 0.5)")),
      Budget("budget", cl::sub(Owner), cl::value_desc("seconds"),
             cl::desc("trace: bound on all pauses together (default: none; for "
                      "running processes, 10)")),
      Seed("seed", cl::sub(Owner), cl::value_desc("number"),
           cl::desc("trace: for the recorder's random choices (default: a new "
                    "one each time)")) {}

static bool isGiven(const cl::Option &Option) {
  return Option.getNumOccurrences() != 0;
}

void RecordOptions::preferUnbound() {
  if (!isGiven(Unbound) && BinaryPaths.empty() && DebugPaths.empty() &&
      !formatOfSuffix(Output) && Mode != RecordingMode::Exact)
    Unbound = true;
}

Error RecordOptions::checkTargets(ArrayRef<std::string> Command) const {
  if (!Command.empty() + !Pids.empty() + !Cgroup.empty() != 1)
    return failure("record needs one of '-- COMMAND...', --pid and --cgroup");
  if (isGiven(Duration) && !Command.empty())
    return failure("--duration needs --pid or --cgroup");
  if (!Pids.empty() && Mode == RecordingMode::Exact)
    return failure("--mode exact cannot record a running process");
  if (!Cgroup.empty() && Mode != RecordingMode::Auto &&
      Mode != RecordingMode::Trace)
    return failure("--cgroup works only with --mode trace");
  if (!Cgroup.empty() && !Unbound && BinaryPaths.empty())
    return failure("--cgroup needs --binary or --unbound");
  if (any_of(Pids, [](int Pid) { return Pid <= 0; }))
    return failure("--pid must be a positive number");
  if (Unbound && Mode == RecordingMode::Exact)
    return failure("--mode exact reads a binary's tables, so it cannot be "
                   "--unbound");
  if (Unbound && (isGiven(BinaryPaths) || isGiven(DebugPaths)))
    return failure("--unbound records every binary; give --binary and "
                   "--debug-file to 'hotweave merge'");
  return Error::success();
}

Error RecordOptions::checkOutput() const {
  if (Output.empty())
    return failure("record needs -o FILE");
  std::optional<Format> Named = formatOfSuffix(Output);
  if (Unbound && Named)
    return failure("an unbound recording is not " + formatName(*Named) +
                   "; name it otherwise, such as 'app.unbound'");
  if (Named == Format::Yaml)
    return failure("record cannot write YAML: record fdata, and convert that "
                   "with 'llvm-bolt -w'");
  if (Output == "-" && BinaryPaths.size() > 1)
    return failure("several binaries cannot share standard output");
  StringSet<> Names;
  for (StringRef Path : BinaryPaths)
    if (!Names.insert(sys::path::filename(Path)).second)
      return failure("two binaries are called '" + sys::path::filename(Path) +
                     "', so their profiles would be too");
  return Error::success();
}

Error RecordOptions::checkNumbers() const {
  bool MayTrace = Mode == RecordingMode::Auto || Mode == RecordingMode::Trace;
  bool MayUsePerf = Cgroup.empty() && Mode != RecordingMode::Trace &&
                    Mode != RecordingMode::Exact;
  const std::tuple<const cl::Option &, double, bool> Numbers[] = {
      {Duration, Duration, true},
      {Frequency, Frequency, MayUsePerf},
      {Overhead, Overhead, MayTrace},
      {MaxPause, MaxPause, MayTrace},
      {Budget, Budget, MayTrace}};
  if (isGiven(Seed) && !MayTrace)
    return failure("--seed does not apply to this mode");
  for (auto [Option, Value, Applies] : Numbers) {
    if (isGiven(Option) && !Applies)
      return failure("--" + Option.ArgStr + " does not apply to this mode");
    if (isGiven(Option) && !(Value > 0 && Value <= INT_MAX))
      return failure("--" + Option.ArgStr + " must be a positive number");
  }
  if (isGiven(MaxPause) && MaxPause < ShortestMaxPause)
    return failure("--max-pause must be at least 0.1 (milliseconds)");
  return Error::success();
}

RecordRequest RecordOptions::request(ArrayRef<std::string> Command) const {
  RecordRequest Request;
  Request.Command = Command;
  Request.Processes.assign(Pids.begin(), Pids.end());
  if (isGiven(Duration))
    Request.Duration = Seconds(Duration);
  Request.Output = Output;
  Request.Unbound = Unbound;
  Request.BinaryPaths.assign(BinaryPaths.begin(), BinaryPaths.end());
  Request.DebugPaths.assign(DebugPaths.begin(), DebugPaths.end());
  Request.Recorder.Mode = Cgroup.empty() ? Mode : RecordingMode::Trace;
  if (isGiven(Frequency))
    Request.Recorder.Frequency = Frequency;

  TraceSettings &Trace = Request.Recorder.Trace;
  if (Command.empty())
    Trace = TraceSettings::forServer();
  if (isGiven(Overhead)) {
    Trace.Overhead = Overhead / 100;
    Trace.Tapers = false;
  }
  if (isGiven(MaxPause))
    Trace.MaxPause = Seconds(MaxPause / 1000);
  if (isGiven(Budget))
    Trace.Budget = Seconds(Budget);
  if (isGiven(Seed))
    Trace.Seed = Seed;
  return Request;
}

int RecordOptions::run(ArrayRef<std::string> Command) const {
  Error Misuse = checkOutput();
  if (!Misuse)
    Misuse = checkTargets(Command);
  if (!Misuse)
    Misuse = checkNumbers();
  if (Misuse)
    return usageError(toString(std::move(Misuse)));

  RecordRequest Request = request(Command);
  Workload Work = Command.empty()
                      ? Workload(Request.Processes, Request.Duration)
                      : Workload(Request.Command);
  Work.Cgroup = Cgroup;
  return Work.runShielded([&] {
    int Own = exitWith(recordAndWrite(Work, Request));
    return Work.exitStatus() != 0 ? Work.exitStatus() : Own;
  });
}

} // namespace hotweave
