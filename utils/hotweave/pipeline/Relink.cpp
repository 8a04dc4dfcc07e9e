#include "utils/hotweave/pipeline/Relink.h"
#include "profile/binding/BlockMap.h"
#include "profile/support/Failure.h"
#include "profile/support/LinkerArguments.h"
#include "profile/support/Messages.h"
#include "profile/support/OutputFile.h"
#include "utils/hotweave/link/LinkInputs.h"
#include "utils/hotweave/measure/Measure.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace hotweave {

std::string defaultFolderFor(const std::string &Output) {
  return Output + ".hotweave";
}

std::string lockIn(const std::string &Folder) { return Folder + "/lock"; }

void Relink::giveUpCache(const Twine &Obstacle) {
  reportNote("with " + Obstacle + ", each link compiles every module");
  Settings.UsesCache = false;
}

void Relink::ruleOutCache() {
  Words Options = Command.LinkerJob;
  append_range(Options, Settings.PluginOptions);
  std::optional<std::string> Obstacle = obstacleToCache(Options);
  // Flags that the command has from `hotweave flags` would win over the
  // cache's.
  for (const std::string &Name : OwnChoices::of(Command).LlvmOptions)
    if (StringRef(Name).starts_with("hotweave-"))
      Obstacle = "-" + Name;
  // The list of inputs must be read back.
  for (const std::string &Path : optionValues(Options, "dependency-file"))
    if (Path == "-" || fileReplacedBy(Command.resolve(Path)).empty())
      Obstacle = "--dependency-file=" + Path;
  if (Obstacle)
    giveUpCache(*Obstacle);
  else if (!lastOption(Options, {"thinlto-cache-dir"}).empty())
    reportNote("using " + folder() + " in place of --thinlto-cache-dir");
}

Expected<std::unique_ptr<Relink>> Relink::open(LinkCommand Command,
                                               RelinkSettings Settings) {
  if (sys::fs::exists(Command.Output) &&
      !sys::fs::is_regular_file(Command.Output))
    return failure("the link's output, " + Command.Output +
                   ", is not a regular file");
  if (Settings.Folder.empty())
    Settings.Folder = defaultFolderFor(Command.Output);
  if (std::error_code Cause = sys::fs::create_directory(Settings.Folder))
    return createFileError(Settings.Folder, Cause);
  std::unique_ptr<Relink> Link(
      new Relink(std::move(Command), std::move(Settings)));
  if (Error Cause = Link->Lock.take(lockIn(Link->folder()), Link->output()))
    return Cause;
  warnOfLosses(Link->Command);
  Link->Settings.UsesCache &= Link->Settings.For == Host::Lto;
  if (Link->Settings.UsesCache)
    Link->ruleOutCache();
  return Link;
}

static Error requireBitcode(StringRef Output) {
  auto File = Binary::open(Output);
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

Error Relink::runLinker(Transaction &Changes, const FlagRequest &Request,
                        const Words &MoreFlags) const {
  Expected<Words> Flags = prepareFlags(Request);
  if (!Flags)
    return Flags.takeError();
  Words Whole = Command.Given;
  append_range(Whole, *Flags);
  append_range(Whole, MoreFlags);
  // If this run is killed, the watcher and any later run wait for the linker.
  Surroundings Around = Command.Around;
  Around.Descriptors = {Changes.lifeline(), Lock.descriptor()};
  return runProgram("the link", Whole, Around);
}

Error Relink::runLinkerWithCache(Transaction &Changes,
                                 const FlagRequest &Request) {
  // A guide changes every module, so its links would oust the baseline's.
  CacheFolder Cache;
  if (Error Cause = Cache.open(
          folder() + (Request.Guide.empty() ? "/cache" : "/guided-cache")))
    return Cause;
  FlagRequest Cached = Request;
  Cached.Cache = &Cache;
  // lld writes only one list of its inputs.
  Words Lists = optionValues(Command.LinkerJob, "dependency-file");
  std::string List = Lists.empty() ? Cache.staging() + "/inputs"
                                   : Command.resolve(Lists.back());
  if (Error Cause =
          runLinker(Changes, Cached, {"-Xlinker", "--dependency-file=" + List}))
    return Cause;

  // The cache's key has only the inputs that the command names.
  Expected<std::string> Unnamed = findUnnamedBitcode(Command, List);
  if (!Unnamed)
    return Unnamed.takeError();
  if (Unnamed->empty())
    return Cache.accept();
  giveUpCache(*Unnamed + ", which the command does not name");
  Expected<bool> WasUsed = Cache.discard();
  if (!WasUsed)
    return WasUsed.takeError();
  return *WasUsed ? runLinker(Changes, Request) : Error::success();
}

Error Relink::link(Transaction &Changes, StringRef Applied, StringRef Guide) {
  FlagRequest Request;
  Request.For = Settings.For;
  Request.Profile = Applied;
  Request.Guide = Guide;
  Request.Probes = Settings.Probes;
  Request.OrderFile = folder() + "/order.txt";
  Request.PluginOptions = Settings.PluginOptions;
  Request.Own = OwnChoices::of(Command);
  if (Error Cause = Settings.UsesCache ? runLinkerWithCache(Changes, Request)
                                       : runLinker(Changes, Request))
    return Cause;
  return Settings.NeedsBitcode ? requireBitcode(output()) : Error::success();
}

Error Relink::linkBaseline(Transaction &Changes) {
  if (Error Cause = link(Changes, {}, {}))
    return Cause;
  return copyProgram(output(), baseline());
}

Error Relink::linkGuided(Transaction &Changes, StringRef Guide) {
  if (Error Cause = link(Changes, {}, Guide))
    return Cause;
  return copyProgram(output(), guided());
}

static Expected<std::vector<Verdict>> verifyWith(decltype(verifyLayout) &Verify,
                                                 StringRef Path, Profile &Bound,
                                                 StringRef Output) {
  if (Error Cause = readBoundProfile(Path).moveInto(Bound))
    return Cause;
  auto File = Binary::open(Output);
  if (!File)
    return File.takeError();
  return Verify(Bound, **File);
}

Expected<std::vector<Verdict>> Relink::verifyProfile(StringRef Path,
                                                     Profile &Bound) const {
  return verifyWith(verifyLayout, Path, Bound, output());
}

Expected<std::vector<Verdict>> Relink::verifyGuide(StringRef Path,
                                                   Profile &Bound) const {
  return verifyWith(hotweave::verifyGuide, Path, Bound, output());
}

} // namespace hotweave
