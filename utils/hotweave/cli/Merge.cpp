// `hotweave merge`, and `hotweave merge-fdata`, which takes the command line of
// BOLT's tool and is what a link of that name runs.

#include "utils/hotweave/cli/Subcommand.h"
#include "utils/hotweave/profiles/Combine.h"
#include "utils/hotweave/profiles/fleet/FleetMerge.h"
#include "utils/hotweave/profiles/samples/LlvmSample.h"

using namespace llvm;
using namespace hotweave;

static int runMerge(ArrayRef<std::string>);
static int runDropIn(ArrayRef<std::string>);

namespace {

Subcommand Merge("merge", "Sum, convert and bind profiles", runMerge);
Subcommand DropIn("merge-fdata", "Merge with BOLT's merge-fdata command line",
                  runDropIn);

cl::list<std::string> Paths(cl::Positional, cl::desc("<file or folder>..."),
                            cl::sub(Merge));
cl::list<std::string> PathLists(cl::Positional, cl::CommaSeparated,
                                cl::desc("<file or folder>..."),
                                cl::sub(DropIn));
cl::opt<std::string> BinaryPath("binary", cl::value_desc("file"),
                                cl::desc("Bind to the profiled binary"),
                                cl::sub(Merge));
cl::opt<std::string> DebugPath("debug-file", cl::value_desc("file"),
                               cl::desc("The file with the binary's symbols"),
                               cl::sub(Merge));
cl::opt<std::string>
    Symbols("symbols", cl::value_desc("folder"),
            cl::desc("Bind each recording to its own build, from this store "
                     "or DEBUGINFOD_URLS"),
            cl::sub(Merge));
cl::list<std::string>
    WeightedShares("weighted-share", cl::value_desc("share,file"),
                   cl::desc("An input that makes up that share of the result, "
                            "whatever its length"),
                   cl::sub(Merge));
cl::opt<Format> OutputFormat(
    "format", cl::desc("Output format, if not by the output's suffix"),
    cl::values(clEnumValN(Format::Fdata, "fdata", "BOLT's text format"),
               clEnumValN(Format::Yaml, "yaml", "BOLT's YAML"),
               clEnumValN(Format::Hwp, "hwp", "Bound, for the plugin"),
               clEnumValN(Format::LlvmSample, "llvm-sample",
                          "For clang -fprofile-sample-use")),
    cl::sub(Merge));

cl::opt<std::string> OutputPath("o", cl::value_desc("file"), cl::init("-"),
                                cl::desc("Output file (default: stdout)"),
                                cl::sub(Merge), cl::sub(DropIn));
cl::list<std::string>
    WeightedInputs("weighted-input", cl::value_desc("weight,file"),
                   cl::desc("An input whose counts are multiplied"),
                   cl::sub(Merge), cl::sub(DropIn));
cl::opt<unsigned> Jobs("jobs", cl::value_desc("n"),
                       cl::desc("Threads (default: one for each core)"),
                       cl::sub(Merge), cl::sub(DropIn));
cl::alias ShortJobs("j", cl::Prefix, cl::aliasopt(Jobs));
cl::opt<bool> Strict("strict", cl::desc("Fail if any input is damaged"),
                     cl::sub(Merge), cl::sub(DropIn));
cl::opt<bool> MixedEvents("allow-mixed-events",
                          cl::desc("Sum samples of different events"),
                          cl::sub(Merge), cl::sub(DropIn));
cl::opt<bool> MixedBuilds("allow-mixed-builds",
                          cl::desc("Sum YAML of different builds"),
                          cl::sub(Merge), cl::sub(DropIn));
cl::opt<bool> Quiet("q",
                    cl::desc("Show no progress; as merge-fdata, also keep "
                             "merged YAML off stdout"),
                    cl::sub(Merge), cl::sub(DropIn));

cl::opt<Ranking> PrintOrder(
    "print", cl::desc("List merged YAML's functions on stderr"),
    cl::values(clEnumValN(Ranking::None, "none", "No list"),
               clEnumValN(Ranking::Executions, "exec", "By execution count"),
               clEnumValN(Ranking::Branches, "branches", "By branch count")),
    cl::sub(DropIn));

} // namespace

static Expected<CombineRequest> makeRequest(ArrayRef<std::string> Named) {
  CombineRequest Request;
  for (const std::string &Path : Named)
    Request.Inputs.push_back({Path});
  for (StringRef Text : WeightedInputs)
    if (Error Cause =
            parseWeightedInput(Text).moveInto(Request.Inputs.emplace_back()))
      return Cause;
  for (StringRef Text : WeightedShares)
    if (Error Cause =
            parseSharedInput(Text).moveInto(Request.Shares.emplace_back()))
      return Cause;
  if (Request.Inputs.empty() && Request.Shares.empty())
    return failure("no inputs");
  if (!Request.Inputs.empty() && !Request.Shares.empty())
    return failure(
        "'" + Request.Inputs.front().Path +
        "' has no share; with --weighted-share every input needs one");
  if (BinaryPath.empty() && !DebugPath.empty())
    return failure("--debug-file needs --binary");
  Request.BinaryPath = BinaryPath;
  Request.DebugPath = DebugPath;
  Request.Jobs = Jobs;
  Request.Strict = Strict;
  Request.Quiet = Quiet;
  Request.AllowMixedEvents = MixedEvents;
  Request.AllowMixedBuilds = MixedBuilds;
  return Request;
}

static int runMerge(ArrayRef<std::string>) {
  Expected<CombineRequest> Request = makeRequest(Paths);
  if (!Request)
    return usageError(toString(Request.takeError()));
  Request->Target = formatOfSuffix(OutputPath);
  if (OutputFormat.getNumOccurrences() != 0)
    Request->Target = OutputFormat;
  if (!Symbols.empty()) {
    if (Request->Target.value_or(Format::Hwp) != Format::Hwp ||
        !Request->Shares.empty() || MixedEvents)
      return usageError("--symbols writes only .hwp, and goes with neither "
                        "--weighted-share nor --allow-mixed-events");
    return exitWith(mergeByBuild(*Request, Symbols, OutputPath));
  }
  if (Request->Target == Format::LlvmSample && BinaryPath.empty())
    return usageError("--format llvm-sample needs --binary");
  Expected<AnyProfile> Sum = combineInputs(*Request);
  if (!Sum)
    return exitWith(Sum.takeError());
  if (Request->Target == Format::LlvmSample)
    return exitWith(writeLlvmSample(OutputPath, std::get<RawProfile>(*Sum),
                                    BinaryPath, DebugPath));
  return exitWith(writeProfile(OutputPath, std::move(*Sum)));
}

static int runDropIn(ArrayRef<std::string>) {
  Expected<CombineRequest> Request = makeRequest(PathLists);
  if (!Request)
    return exitWith(Request.takeError());
  Expected<AnyProfile> Sum = combineInputs(*Request);
  if (!Sum)
    return exitWith(Sum.takeError());
  if (auto *Yaml = std::get_if<YamlProfile>(&*Sum)) {
    printRanking(*Yaml, PrintOrder);
    if (Quiet && OutputPath == "-")
      return ExitDone;
  }
  return exitWith(writeProfile(OutputPath, std::move(*Sum)));
}
