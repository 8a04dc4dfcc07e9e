#include "utils/hotweave/link/Relink.h"
#include "profile/support/Failure.h"
#include "profile/support/LinkerArguments.h"
#include "profile/support/Messages.h"
#include "profile/support/OutputFile.h"
#include "utils/hotweave/link/LinkInputs.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include <fcntl.h>

using namespace llvm;

namespace hotweave {

std::string defaultFolderFor(const std::string &Output) {
  return Output + ".hotweave";
}

std::string lockIn(const std::string &Folder) { return Folder + "/lock"; }

void Relink::giveUpCache(const Twine &Obstacle) {
  if (Settings.Log.empty())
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
  // The cache needs to read lld's list of inputs, so that must be a file.
  for (const std::string &Path : optionValues(Options, "dependency-file"))
    if (Path == "-" || fileReplacedBy(Path).empty())
      Obstacle = "--dependency-file=" + Path;
  if (Obstacle)
    giveUpCache(*Obstacle);
  else if (Settings.Log.empty() &&
           !lastOption(Options, {"thinlto-cache-dir"}).empty())
    reportNote("using " + folder() + " in place of --thinlto-cache-dir");
}

Expected<std::unique_ptr<Relink>> Relink::open(LinkCommand Command,
                                               RelinkSettings Settings) {
  // One look, since the linker of a killed run may be replacing the file.
  sys::fs::file_status Output;
  if (!sys::fs::status(Command.Output, Output) &&
      !sys::fs::is_regular_file(Output))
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
  if (Link->Settings.Log.empty())
    warnOfLosses(Link->Command);
  Link->Settings.UsesCache &= Link->Settings.For == Host::Lto;
  if (Link->Settings.UsesCache)
    Link->ruleOutCache();
  return Link;
}

Error Relink::runLinker(FlagRequest Request, const Words &MoreFlags) const {
  // If this run is killed, the watcher and any later run wait for the linker.
  Surroundings Around;
  Around.Descriptors = {Lifeline, Lock.descriptor()};
  // The jobs' progress is of no use in a log that is read afterwards.
  int Progress = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
  scope_exit Close([&] { close(Progress); });
  if (!Settings.Log.empty() && !Request.Launch.Launcher.empty())
    Around.Descriptors.push_back(Request.Launch.ProgressStream = Progress);

  Expected<Words> Flags = prepareFlags(Request);
  if (!Flags)
    return Flags.takeError();
  Words Whole = Command.Given;
  Whole.insert(Added.ComeFirst ? Whole.begin() + 1 : Whole.end(),
               Added.List.begin(), Added.List.end());
  append_range(Whole, *Flags);
  append_range(Whole, MoreFlags);
  if (Settings.Log.empty())
    return runProgram("the link", Whole, Around);
  Expected<std::string> Printed = outputOf(Whole, Around);
  return Printed ? writeFile(Settings.Log, *Printed) : Printed.takeError();
}

Error Relink::runLinkerWithCache(const FlagRequest &Request) {
  CacheFolder Cache;
  if (Error Cause =
          Cache.open(folder(), {Request.hasProbes(), Added.HasStaticCxx}))
    return Cause;
  FlagRequest Cached = Request;
  Cached.Cache = &Cache;
  // lld writes only one list of its inputs.
  Words Lists = optionValues(Command.LinkerJob, "dependency-file");
  std::string List = Lists.empty() ? Cache.staging() + "/inputs" : Lists.back();
  if (Error Cause =
          runLinker(Cached, {"-Xlinker", "--dependency-file=" + List}))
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
  return *WasUsed ? runLinker(Request) : Error::success();
}

Error Relink::link(const ProfileFiles &Followed, bool Probes, Additions More) {
  Added = std::move(More);
  FlagRequest Request;
  Request.For = Settings.For;
  Request.Launch = Settings.Launch;
  if (Settings.For == Host::Lto &&
      (!Settings.Launch.Launcher.empty() ||
       !lastOption(Command.LinkerJob, {"thinlto-distributor"}).empty()))
    Request.For = Host::Distributor;
  Request.Profile = Followed.Profile;
  Request.Guide = Followed.Guide;
  Request.Probes = Probes;
  Request.Counts = Counts;
  Request.OrderFile = folder() + "/order.txt";
  Request.PluginOptions = Settings.PluginOptions;
  Request.Own = OwnChoices::of(Command);
  return Settings.UsesCache ? runLinkerWithCache(Request) : runLinker(Request);
}

} // namespace hotweave
