#include "utils/relink/Relink.h"
#include "profile/binding/BlockMap.h"
#include "profile/support/Failure.h"
#include "profile/support/Messages.h"
#include "utils/profiles/BoundProfiles.h"
#include "utils/relink/Measure.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include <fcntl.h>
#include <filesystem>
#include <sys/file.h>
#include <unistd.h>

using namespace llvm;

namespace hotweave {

/// Unlike LLVM's record locks, flock() is shared with forked processes, and so
/// lasts until a killed run's watcher has put the files back.
Error Relink::lockFolder() {
  std::string Path = folder() + "/lock";
  Lock = ::open(Path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (Lock < 0)
    return systemFailure(Path);
  if (flock(Lock, LOCK_EX | LOCK_NB) == 0)
    return Error::success();
  reportNote("waiting for another run to finish with " + output());
  if (sys::RetryAfterSignal(-1, flock, Lock, LOCK_EX) != 0)
    return systemFailure("cannot lock " + Path);
  return Error::success();
}

Expected<std::unique_ptr<Relink>> Relink::open(LinkCommand Command,
                                               RelinkSettings Settings) {
  if (sys::fs::exists(Command.Output) &&
      !sys::fs::is_regular_file(Command.Output))
    return failure("the link's output, " + Command.Output +
                   ", is not a regular file");
  if (Settings.Folder.empty())
    Settings.Folder = Command.Output + ".hotweave";
  if (std::error_code Cause = sys::fs::create_directory(Settings.Folder))
    return createFileError(Settings.Folder, Cause);
  std::unique_ptr<Relink> Link(
      new Relink(std::move(Command), std::move(Settings)));
  if (Error Cause = Link->lockFolder())
    return Cause;
  if (!Link->Settings.UsesCache || Link->Settings.For != Host::Lto)
    return Link;
  if (auto Obstacle = ObjectCache::obstacleIn(Link->Command.LinkerJob))
    reportNote("with " + *Obstacle + ", each link compiles every module");
  else
    Link->Cache.emplace(std::filesystem::absolute(Link->folder() + "/cache"));
  return Link;
}

Relink::~Relink() {
  if (Lock >= 0)
    close(Lock);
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

Error Relink::link(Transaction &Changes, StringRef Applied, StringRef Guide) {
  FlagRequest Request;
  Request.For = Settings.For;
  Request.Profile = Applied;
  Request.Guide = Guide;
  Request.Probes = Settings.Probes;
  Request.OrderFile = folder() + "/order.txt";
  Request.PluginOptions = Settings.PluginOptions;
  if (Cache) {
    Profile Next;
    if (!Applied.empty())
      if (Error Cause = readBoundProfile(Applied).moveInto(Next))
        return Cause;
    if (Error Cause = Cache->switchTo(Next, Command.LinkerJob))
      return Cause;
    Request.CachedProfile = Cache->profilePath();
  }
  Expected<Words> Flags = prepareFlags(Request);
  if (!Flags)
    return Flags.takeError();
  // The command has chosen its lld, perhaps by path.
  erase(*Flags, "-fuse-ld=lld");
  Words Whole = Command.Given;
  append_range(Whole, *Flags);
  if (Cache)
    append_range(Whole, Cache->clangFlags(Request));
  if (Error Cause = Changes.whileWriting(
          [&] { return runProgram("the link", Whole, Command.Around); }))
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
