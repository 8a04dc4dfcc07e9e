#include "utils/relink/ObjectCache.h"
#include "profile/formats/hwp/Hwp.h"
#include "profile/support/Messages.h"
#include "profile/support/OutputFile.h"
#include "profile/support/StableHash.h"
#include "utils/profiles/BoundProfiles.h"
#include "utils/relink/ProfileShares.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace hotweave {

std::optional<std::string> ObjectCache::obstacleIn(const Words &LinkerJob) {
  // With these, a module yields more than its object, or is compiled elsewhere.
  for (StringRef Word : LinkerJob)
    for (StringRef Part :
         {"dwo_dir", "-remarks", "save-temps", "thinlto-distributor"})
      if (Word.starts_with("-") && Word.contains(Part))
        return Word.str();
  return std::nullopt;
}

/// What lld's own key leaves out: many options, the files that code generation
/// reads through them, and the build of the linker.
static std::string settingsOf(const Words &LinkerJob) {
  std::string Text;
  raw_string_ostream Out(Text);
  auto AddFile = [&](StringRef Path) {
    if (sys::fs::is_regular_file(Path))
      if (auto Bytes = MemoryBuffer::getFile(Path))
        Out << xxh3_64bits((*Bytes)->getBuffer()) << '\n';
  };
  AddFile(LinkerJob.front());
  for (size_t I = 1; I < LinkerJob.size(); ++I) {
    auto IsForLto = [](StringRef Option) {
      StringRef Name = Option.ltrim('-');
      return Option.starts_with("-") &&
             (Name.starts_with("lto") || Name.starts_with("mllvm") ||
              Name.starts_with("plugin-opt") ||
              Name.starts_with("load-pass-plugin"));
    };
    StringRef Word = LinkerJob[I], Before = LinkerJob[I - 1];
    bool Matters =
        IsForLto(Word) || (IsForLto(Before) && !Before.contains('='));
    if (Matters || Word.starts_with("-"))
      Out << Word << '\n';
    if (Matters)
      AddFile(Word.substr(Word.rfind('=') + 1));
  }
  return Text;
}

Error ObjectCache::clearUnlessMadeBy(const Words &LinkerJob) const {
  std::string Settings = settingsOf(LinkerJob), Path = Folder + "/settings";
  if (auto Kept = MemoryBuffer::getFile(Path);
      Kept && (*Kept)->getBuffer() == Settings)
    return Error::success();
  if (sys::fs::exists(Folder))
    if (auto Cause = sys::fs::remove_directories(Folder, false))
      return createFileError(Folder, Cause);
  if (auto Cause = sys::fs::create_directory(Folder))
    return createFileError(Folder, Cause);
  return writeOutput(Path, [&](raw_ostream &Out) {
    Out << Settings;
    return Error::success();
  });
}

Error ObjectCache::evictFor(const Profile &Next) const {
  // An object goes too if it, or the profile it followed, cannot be read.
  std::optional<ProfileShares> Old;
  if (auto Last = expectedToStdOptional(readBoundProfile(profilePath())))
    Old.emplace(*Last);
  ProfileShares New(Next);

  size_t Kept = 0, All = 0;
  std::error_code Cause;
  for (sys::fs::directory_iterator Entry(Folder, Cause), End;
       !Cause && Entry != End; Entry.increment(Cause)) {
    const std::string &Path = Entry->path();
    if (!sys::path::filename(Path).starts_with("llvmcache-"))
      continue;
    ++All;
    auto Module = expectedToStdOptional(ModuleKeys::ofObject(Path));
    if (Old && Module && Old->digestFor(*Module) == New.digestFor(*Module))
      ++Kept;
    else if (auto Refused = sys::fs::remove(Path))
      return createFileError(Path, Refused);
  }
  if (Cause)
    return createFileError(Folder, Cause);
  if (Kept != All)
    reportNote(
        formatv("{0} of {1} cached objects still fit the profile", Kept, All));
  return Error::success();
}

Words ObjectCache::clangFlags(const FlagRequest &Request) const {
  // A guide brings options of LLVM's own, and so may the user. Those can change
  // what the optimiser makes of a module.
  StableHash Options;
  Options.add(Request.Guide.empty());
  for (StringRef Option : Request.PluginOptions)
    if (!Option.ltrim('-').starts_with("hotweave-"))
      Options.add(Option);
  return {"-Xlinker",
          "--thinlto-cache-dir=" + Folder,
          "-Xlinker",
          "-mllvm",
          "-Xlinker",
          formatv("-hotweave-module-cache={0}/module-{1:x-}-", Folder,
                  Options.value())};
}

Error ObjectCache::switchTo(const Profile &Next, const Words &LinkerJob) const {
  if (Error Cause = clearUnlessMadeBy(LinkerJob))
    return Cause;
  if (Error Cause = evictFor(Next))
    return Cause;
  return writeOutput(profilePath(), [&](raw_ostream &Out) {
    writeHwp(Next, Out);
    return Error::success();
  });
}

} // namespace hotweave
