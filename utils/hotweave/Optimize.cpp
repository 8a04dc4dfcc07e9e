// `hotweave optimize`: links, records, relinks, verifies and measures.

#include "profile/binding/BlockMap.h"
#include "profile/support/Failure.h"
#include "profile/support/OutputFile.h"
#include "utils/hotweave/Subcommand.h"
#include "utils/profiles/BoundProfiles.h"
#include "utils/relink/LinkCommand.h"
#include "utils/relink/LinkFlags.h"
#include "utils/relink/Measure.h"
#include "utils/relink/ObjectCache.h"
#include "utils/relink/OutputGuard.h"
#include "utils/relink/Verification.h"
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
cl::opt<bool> Guided("guided", cl::sub(Command),
                     cl::desc("Train twice: first for a guide, which steers "
                              "inlining and code generation"));
cl::opt<std::string> ReusedGuide("guide", cl::sub(Command),
                                 cl::value_desc("file"),
                                 cl::desc("Use this guide in every link"));
cl::opt<bool> Probes("probes", cl::sub(Command),
                     cl::desc("Let a recording of the output be a guide"));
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
        GuidePath(Guided ? Folder + "/guide.hwp" : ReusedGuide),
        Recorded(GuidePath.empty() ? Baseline : Folder + "/guided"),
        Guard(Link.Output, Folder + "/earlier") {}

  Error run();

private:
  using Steps = std::vector<std::pair<StringRef, Error (Optimization::*)()>>;

  Steps plan() const;
  Error prepareCache(StringRef Applied);
  /// Each names a file, or is empty.
  Error link(StringRef Applied, StringRef Followed);
  Error linkBaseline();
  Error linkGuided();
  Error recordTo(const std::string &Path);
  Error recordGuide() { return recordTo(GuidePath); }
  Error record() { return recordTo(ProfilePath); }
  Error relink();
  Error verifyGuided();
  Error verify();
  Error measure();
  Error keepProfile();

  LinkCommand Link;
  std::string Folder, Baseline, ProfilePath, GuidePath;
  /// The copy of the build that the profile is recorded from.
  std::string Recorded;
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

Error Optimization::link(StringRef Applied, StringRef Followed) {
  FlagRequest Request;
  Request.Profile = Applied;
  Request.Guide = Followed;
  Request.Probes = Probes || Guided;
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
    append_range(Whole, Cache->clangFlags(Request));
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
  if (Error Cause = link({}, {}))
    return Cause;
  return Prepare ? Error::success() : copyProgram(Link.Output, Baseline);
}

Error Optimization::linkGuided() {
  if (Error Cause = link({}, GuidePath))
    return Cause;
  return Prepare ? Error::success() : copyProgram(Link.Output, Recorded);
}

Error Optimization::recordTo(const std::string &Path) {
  Words Recorder = {ownExecutable(),           "record",     "--mode=" + Mode,
                    "--binary=" + Link.Output, "-o=" + Path, "--"};
  append_range(Recorder, throughShell(Train));
  return runProgram("training", Recorder);
}

Error Optimization::relink() { return link(ProfilePath, GuidePath); }

static Error verifyWith(decltype(verifyLayout) &Verifier, StringRef Path,
                        StringRef Output) {
  Expected<Profile> Bound = readBoundProfile(Path);
  if (!Bound)
    return Bound.takeError();
  auto File = Binary::open(Output);
  if (!File)
    return File.takeError();
  Expected<std::vector<Verdict>> Verdicts = Verifier(*Bound, **File);
  if (!Verdicts)
    return Verdicts.takeError();
  printTotals(*Verdicts, outs());
  return requireShare(*Verdicts, MinShare, Output);
}

Error Optimization::verifyGuided() {
  return verifyWith(verifyGuide, GuidePath, Link.Output);
}

Error Optimization::verify() {
  return verifyWith(verifyLayout, ProfilePath, Link.Output);
}

Error Optimization::measure() {
  Expected<Interval> Gain =
      measureSpeedUp({Measure, Link.Output, Baseline, Folder, Rounds});
  if (!Gain)
    return Gain.takeError();
  outs() << describeSpeedUp(*Gain, Rounds) << '\n';
  return Error::success();
}

static Error keepCopy(StringRef From, StringRef To) {
  auto Bytes = MemoryBuffer::getFile(From);
  if (!Bytes)
    return createFileError(From, Bytes.getError());
  return writeOutput(To, [&](raw_ostream &Out) {
    Out << (*Bytes)->getBuffer();
    return Error::success();
  });
}

Error Optimization::keepProfile() {
  std::string Kept = SaveAs.empty() ? Link.Output + ".hwp" : SaveAs;
  std::string KeptGuide = ReusedGuide;
  if (Guided) {
    StringRef Stem = Kept;
    Stem.consume_back(".hwp");
    KeptGuide = (Stem + ".guide.hwp").str();
    if (Error Cause = keepCopy(GuidePath, KeptGuide))
      return Cause;
  }
  if (Error Cause = keepCopy(ProfilePath, Kept))
    return Cause;
  outs() << formatv(
      "The profile is {0}. To use it again, add to the link:\n"
      "  $(hotweave flags --profile {0}{3})\n"
      "To see what changed:\n"
      "  hotweave report -o report.html --profile {0} --binary "
      "{1} --optimized {2}\n",
      shellQuoted(Kept), shellQuoted(Recorded), shellQuoted(Link.Output),
      KeptGuide.empty() ? "" : " --guide " + shellQuoted(KeptGuide));
  return Error::success();
}

Optimization::Steps Optimization::plan() const {
  bool Trains = !Train.empty(), Measures = !Measure.empty();
  bool Records = Prepare || Trains, HasGuide = !GuidePath.empty();
  Steps Planned;
  auto Add = [&](bool IsNeeded, StringRef Name, Error (Optimization::*Step)()) {
    if (IsNeeded)
      Planned.emplace_back(Name, Step);
  };
  Add(Measures || Guided || (Records && !HasGuide), "linking the baseline",
      &Optimization::linkBaseline);
  Add(Guided, "training for the guide", &Optimization::recordGuide);
  Add(Records && HasGuide, "linking with the guide", &Optimization::linkGuided);
  Add(Trains, "training", &Optimization::record);
  Add(!Prepare, "linking with the profile", &Optimization::relink);
  Add(HasGuide, "verifying the guide", &Optimization::verifyGuided);
  Add(!Prepare, "verifying", &Optimization::verify);
  Add(Measures, "measuring", &Optimization::measure);
  Add(Trains, "keeping the profile", &Optimization::keepProfile);
  return Planned;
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

  Steps Planned = plan();
  return Guard.protect([&]() -> Error {
    for (auto [Number, Step] : enumerate(Planned)) {
      outs().flush();
      reportNote(
          formatv("[{0}/{1}] {2}", Number + 1, Planned.size(), Step.first));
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
  if (Guided && (Train.empty() || !ReusedGuide.empty()))
    return failure("--guided needs --train, and records its own guide");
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
  if (!ReusedGuide.empty())
    if (Error Cause = readGuide(ReusedGuide).takeError())
      return exitWith(std::move(Cause));
  Expected<LinkCommand> Link = LinkCommand::inspect(Given);
  if (!Link)
    return exitWith(Link.takeError());
  if (Link->ChangesLinker)
    reportNote("the command names no linker; using lld");
  return exitWith(Optimization(std::move(*Link)).run());
}
