// `hotweave optimize`: links, records, relinks, verifies and measures.

#include "profile/Failure.h"
#include "profile/OutputFile.h"
#include "profile/binding/BlockMap.h"
#include "utils/hotweave/Subcommand.h"
#include "utils/hotweave/linking/BoundProfiles.h"
#include "utils/hotweave/linking/LinkFlags.h"
#include "utils/hotweave/linking/Verification.h"
#include "utils/hotweave/optimizing/LinkCommand.h"
#include "utils/hotweave/optimizing/Measure.h"
#include "utils/hotweave/optimizing/ObjectCache.h"
#include "utils/hotweave/optimizing/OutputGuard.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace hotweave;

static int run(ArrayRef<std::string> Given);

namespace {

Subcommand Command("optimize", "Link, record, relink and compare", run,
                   Subcommand::TakesCommand);

cl::opt<std::string> Train("train", cl::sub(Command), cl::value_desc("command"),
                           cl::desc("Record this shell command"));
cl::opt<std::string> Reused("profile", cl::sub(Command), cl::value_desc("file"),
                            cl::desc("Use this .hwp profile instead"));
cl::opt<bool> Prepare("prepare", cl::sub(Command),
                      cl::desc("Only link a build that can be recorded"));
cl::opt<std::string>
    Measure("measure", cl::sub(Command), cl::value_desc("command"),
            cl::desc("Time this shell command with both builds"));
cl::opt<unsigned> Rounds("rounds", cl::sub(Command), cl::init(15),
                         cl::desc("Timed runs of each build (default: 15)"));
cl::opt<std::string> Mode("mode", cl::sub(Command), cl::init("auto"),
                          cl::value_desc("mode"),
                          cl::desc("auto, lbr, trace, sample or exact"));
cl::opt<std::string>
    SaveAs("save-profile", cl::sub(Command), cl::value_desc("file"),
           cl::desc("Keep the profile here (default: OUTPUT.hwp)"));
cl::opt<double, false, ShareParser>
    MinShare("min-share", cl::sub(Command), cl::init(DefaultMinShare),
             cl::value_desc("share"),
             cl::desc("Fail if less takes effect, as for verify"));
cl::list<std::string> PluginOptions("plugin-option", cl::sub(Command),
                                    cl::value_desc("option"),
                                    cl::desc("Pass an option to the plugin"));
cl::opt<bool> NoCache("no-cache", cl::sub(Command),
                      cl::desc("Compile every module in every link"));

class Optimization {
public:
  explicit Optimization(LinkCommand Inspected)
      : Link(std::move(Inspected)), Folder(Link.Output + ".hotweave"),
        Baseline(Folder + "/baseline"),
        ProfilePath(Train.empty() ? Reused : Folder + "/recorded.hwp"),
        Guard(Link.Output, Folder + "/earlier") {}

  Error run();

private:
  Error prepareCache(StringRef Applied);
  /// \p Applied names the profile, or is empty.
  Error link(StringRef Applied);
  Error linkBaseline();
  Error record();
  Error relink();
  Error verify();
  Error measure();
  Error keepProfile();

  LinkCommand Link;
  std::string Folder, Baseline, ProfilePath;
  OutputGuard Guard;
  std::optional<ObjectCache> Cache;
};

} // namespace

Error Optimization::prepareCache(StringRef Applied) {
  Profile Next;
  if (!Applied.empty())
    if (Error Cause = readBoundProfile(Applied).moveInto(Next))
      return Cause;
  return Cache->switchTo(Next, Link.LinkerJob);
}

Error Optimization::link(StringRef Applied) {
  FlagRequest Request;
  Request.Profile = Applied;
  Request.OrderFile = Folder + "/order.txt";
  if (Cache) {
    if (Error Cause = prepareCache(Applied))
      return Cause;
    Request.CachedProfile = Cache->profilePath();
  }
  if (!Applied.empty())
    Request.PluginOptions = PluginOptions;
  Expected<Words> Flags = prepareFlags(Request);
  if (!Flags)
    return Flags.takeError();
  // The command has chosen its lld, perhaps by path.
  erase(*Flags, "-fuse-ld=lld");
  Words Whole = Link.Given;
  append_range(Whole, *Flags);
  if (Cache)
    append_range(Whole, Cache->clangFlags());
  if (Error Cause =
          Guard.whileWriting([&] { return runProgram("the link", Whole); }))
    return Cause;

  auto File = Binary::open(Link.Output);
  if (!File)
    return File.takeError();
  Expected<BlockMap> Map = BlockMap::read(**File);
  if (!Map)
    return Map.takeError();
  if (!Map->hasMappedFunctions())
    return failure("the link's inputs hold no LLVM bitcode, so no block can "
                   "move; compile them with clang -flto=thin");
  return Error::success();
}

Error Optimization::linkBaseline() {
  if (Error Cause = link({}))
    return Cause;
  return Prepare ? Error::success() : copyProgram(Link.Output, Baseline);
}

Error Optimization::record() {
  Words Recorder = {ownExecutable(),     "record",
                    "--mode=" + Mode,    "--binary=" + Link.Output,
                    "-o=" + ProfilePath, "--"};
  append_range(Recorder, throughShell(Train));
  return runProgram("training", Recorder);
}

Error Optimization::relink() { return link(ProfilePath); }

Error Optimization::verify() {
  Expected<Profile> Bound = readBoundProfile(ProfilePath);
  if (!Bound)
    return Bound.takeError();
  auto File = Binary::open(Link.Output);
  if (!File)
    return File.takeError();
  Expected<std::vector<Verdict>> Verdicts = verifyLayout(*Bound, **File);
  if (!Verdicts)
    return Verdicts.takeError();
  printTotals(*Verdicts, outs());
  return requireShare(*Verdicts, MinShare, Link.Output);
}

Error Optimization::measure() {
  Expected<Interval> Gain =
      measureSpeedUp({Measure, Link.Output, Baseline, Folder, Rounds});
  if (!Gain)
    return Gain.takeError();
  outs() << describeSpeedUp(*Gain, Rounds) << '\n';
  return Error::success();
}

Error Optimization::keepProfile() {
  std::string Kept = SaveAs.empty() ? Link.Output + ".hwp" : SaveAs;
  auto Bytes = MemoryBuffer::getFile(ProfilePath);
  if (!Bytes)
    return createFileError(ProfilePath, Bytes.getError());
  if (Error Cause = writeOutput(Kept, [&](raw_ostream &Out) {
        Out << (*Bytes)->getBuffer();
        return Error::success();
      }))
    return Cause;
  outs() << formatv("The profile is {0}. To use it again, add to the link:\n"
                    "  $(hotweave flags --profile {0})\n"
                    "To see what changed:\n"
                    "  hotweave report -o report.html --profile {0} --binary "
                    "{1} --optimized {2}\n",
                    shellQuoted(Kept), shellQuoted(Baseline),
                    shellQuoted(Link.Output));
  return Error::success();
}

Error Optimization::run() {
  SmallString<128> Place(Link.Output);
  if (std::error_code Cause = sys::fs::make_absolute(Place))
    return createFileError(Link.Output, Cause);
  if (std::error_code Cause = sys::fs::create_directory(Folder))
    return createFileError(Folder, Cause);
  setenv("HOTWEAVE_BINARY", Place.c_str(), /*overwrite=*/true);
  if (auto Obstacle = ObjectCache::obstacleIn(Link.LinkerJob))
    reportNote("with " + *Obstacle + ", each link compiles every module");
  else if (!NoCache)
    Cache.emplace(Folder + "/cache");

  bool Trains = !Train.empty(), Measures = !Measure.empty();
  std::vector<std::pair<StringRef, Error (Optimization::*)()>> Steps;
  if (Prepare || Trains || Measures)
    Steps.emplace_back("linking the baseline", &Optimization::linkBaseline);
  if (Trains)
    Steps.emplace_back("training", &Optimization::record);
  if (!Prepare) {
    Steps.emplace_back("linking with the profile", &Optimization::relink);
    Steps.emplace_back("verifying", &Optimization::verify);
  }
  if (Measures)
    Steps.emplace_back("measuring", &Optimization::measure);
  if (Trains)
    Steps.emplace_back("keeping the profile", &Optimization::keepProfile);

  return Guard.protect([&]() -> Error {
    for (auto [Number, Step] : enumerate(Steps)) {
      outs().flush();
      reportNote(
          formatv("[{0}/{1}] {2}", Number + 1, Steps.size(), Step.first));
      if (Error Failed = (this->*Step.second)())
        return Failed;
    }
    return Error::success();
  });
}

static Error checkUsage(ArrayRef<std::string> Given) {
  if (!Train.empty() + !Reused.empty() + Prepare != 1)
    return failure("optimize needs one of --train, --profile and --prepare");
  if (Given.empty())
    return failure("optimize needs '-- LINK COMMAND...'");
  if (Train.empty() && (Mode.getNumOccurrences() || !SaveAs.empty()))
    return failure("--mode and --save-profile need --train");
  if (Prepare && !Measure.empty())
    return failure("--prepare makes nothing to measure");
  if (!is_contained({"auto", "lbr", "trace", "sample", "exact"}, Mode))
    return failure("--mode takes auto, lbr, trace, sample or exact");
  if (Rounds < MinRounds || Rounds > MaxRounds)
    return failure(formatv("--rounds takes {0} to {1}", MinRounds, MaxRounds));
  return Error::success();
}

static int run(ArrayRef<std::string> Given) {
  if (Error Cause = checkUsage(Given))
    return usageError(toString(std::move(Cause)));
  Expected<LinkCommand> Link = LinkCommand::inspect(Given);
  if (!Link)
    return exitWith(Link.takeError());
  if (Link->ChangesLinker)
    reportNote("the command names no linker; using lld");
  return exitWith(Optimization(std::move(*Link)).run());
}
