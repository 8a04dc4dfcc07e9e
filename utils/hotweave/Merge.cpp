// `hotweave merge`, and `hotweave merge-fdata`, which takes the command line of
// BOLT's tool and is what a link of that name runs.

#include "profile/formats/Fdata.h"
#include "profile/support/Counts.h"
#include "profile/support/OutputFile.h"
#include "utils/hotweave/Subcommand.h"
#include "utils/profiles/BoundProfiles.h"
#include "utils/profiles/Combine.h"
#include "utils/samples/LlvmSample.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"
#include <csignal>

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
cl::opt<unsigned> ShortJobs("j", cl::Prefix, cl::Hidden,
                            cl::callback([](const unsigned &N) { Jobs = N; }),
                            cl::sub(Merge), cl::sub(DropIn));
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

enum class Ranking { None, Executions, Branches };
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
  for (StringRef Text : WeightedInputs) {
    auto [Number, Path] = Text.split(',');
    uint64_t Weight = 0;
    if (Number.getAsInteger(10, Weight) || Weight == 0 || Path.empty())
      return failure("--weighted-input takes WEIGHT,FILE with a positive "
                     "whole weight, not '" +
                     Text + "'");
    Request.Inputs.push_back({Path.str(), Weight});
  }
  if (Request.Inputs.empty())
    return failure("no inputs");
  Request.BinaryPath = BinaryPath;
  Request.Jobs = Jobs;
  Request.Strict = Strict;
  Request.Quiet = Quiet;
  Request.AllowMixedEvents = MixedEvents;
  Request.AllowMixedBuilds = MixedBuilds;
  return Request;
}

static std::optional<Format> requestedFormat() {
  if (OutputFormat.getNumOccurrences() != 0)
    return OutputFormat;
  return StringSwitch<std::optional<Format>>(sys::path::extension(OutputPath))
      .CaseLower(".fdata", Format::Fdata)
      .CaseLower(".yaml", Format::Yaml)
      .CaseLower(".yml", Format::Yaml)
      .CaseLower(".hwp", Format::Hwp)
      .Default(std::nullopt);
}

static Error writeResult(AnyProfile Sum) {
  // A closed pipe or a size limit is a failed write, to report like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  if (OutputFormat == Format::LlvmSample)
    return writeLlvmSample(OutputPath, std::get<RawProfile>(Sum), BinaryPath);
  if (auto *Bound = std::get_if<Profile>(&Sum)) {
    if (OutputPath == "-" && outs().is_displayed())
      return failure("will not write .hwp to a terminal; use -o");
    return writeBoundProfile(OutputPath, std::move(*Bound));
  }
  return writeOutput(OutputPath, [&](raw_ostream &Out) -> Error {
    if (auto *Raw = std::get_if<RawProfile>(&Sum))
      return writeFdata(*Raw, Out);
    writeYaml(std::get<YamlProfile>(Sum), Out);
    return Error::success();
  });
}

static void printRanking(const YamlProfile &Sum) {
  std::vector<std::pair<uint64_t, StringRef>> Totals;
  for (const YamlFunction &Function : Sum.Functions) {
    uint64_t Branches = 0;
    for (const YamlBlock &Block : Function.Blocks)
      for (const YamlEdge &Edge : Block.Successors)
        addCount(Branches, Edge.Count);
    Totals.emplace_back(PrintOrder == Ranking::Branches ? Branches
                                                        : Function.Executions,
                        Function.Name);
  }
  sort(Totals, std::greater<>());
  buffer_ostream Out(errs());
  for (auto [Total, Name] : Totals)
    Out << Name << " : " << Total << '\n';
}

static int runMerge(ArrayRef<std::string>) {
  Expected<CombineRequest> Request = makeRequest(Paths);
  if (!Request)
    return usageError(toString(Request.takeError()));
  Request->Target = requestedFormat();
  if (Request->Target == Format::LlvmSample && BinaryPath.empty())
    return usageError("--format llvm-sample needs --binary");
  Expected<AnyProfile> Sum = combineInputs(*Request);
  return exitWith(Sum ? writeResult(std::move(*Sum)) : Sum.takeError());
}

static int runDropIn(ArrayRef<std::string>) {
  Expected<CombineRequest> Request = makeRequest(PathLists);
  if (!Request)
    return exitWith(Request.takeError());
  Expected<AnyProfile> Sum = combineInputs(*Request);
  if (!Sum)
    return exitWith(Sum.takeError());
  if (auto *Yaml = std::get_if<YamlProfile>(&*Sum)) {
    if (PrintOrder != Ranking::None)
      printRanking(*Yaml);
    if (Quiet && OutputPath == "-")
      return ExitDone;
  }
  return exitWith(writeResult(std::move(*Sum)));
}
