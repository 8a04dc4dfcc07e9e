#include "utils/hotweave/link/LinkFlags.h"
#include "layout/planning/FunctionOrder.h"
#include "profile/Probes.h"
#include "profile/support/Distribution.h"
#include "profile/support/Failure.h"
#include "profile/support/LinkerArguments.h"
#include "profile/support/Messages.h"
#include "profile/support/OutputFile.h"
#include "profile/support/StableHash.h"
#include "utils/hotweave/link/GuideOptions.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace hotweave {

std::string ownExecutable() {
  static char Anchor;
  return sys::fs::getMainExecutable("hotweave", &Anchor);
}

Expected<std::string> findPlugin() {
  std::string Self = ownExecutable();
  std::string Plugin = (sys::path::parent_path(sys::path::parent_path(Self)) +
                        "/lib/Hotweave.so")
                           .str();
  if (!sys::fs::exists(Plugin))
    return failure("the plugin is missing: expected " + Plugin);
  return Plugin;
}

/// Covers the plugin, its options and any files that they name.
static Expected<std::string> digestOfPlugin(const FlagRequest &Request,
                                            const std::string &Plugin) {
  Expected<std::string> Digest = digestOfFile(Plugin);
  if (!Digest || Request.PluginOptions.empty())
    return Digest;
  StableHash Whole;
  Whole.add(*Digest);
  for (StringRef Option : Request.PluginOptions) {
    Whole.add(Option);
    StringRef Value = Option.split('=').second;
    if (!sys::fs::is_regular_file(Value))
      continue;
    Expected<std::string> Named = digestOfFile(Value.str());
    if (!Named)
      return Named.takeError();
    Whole.add(*Named);
  }
  return utohexstr(Whole.value(), /*LowerCase=*/true);
}

/// Caches key on the text of options, not on the files that they name. The
/// plugin checks all hashes but the first.
static Expected<std::string> digestOf(const FlagRequest &Request,
                                      const std::string &Plugin) {
  Expected<std::string> Whole = digestOfPlugin(Request, Plugin);
  if (!Whole)
    return Whole.takeError();
  for (const auto &[Separator, Path] :
       {std::pair('.', Request.Binary), std::pair('.', Request.Profile),
        std::pair('+', Request.Guide)}) {
    if (Path.empty())
      continue;
    Expected<std::string> Digest = digestOfFile(Path);
    if (!Digest)
      return Digest.takeError();
    *Whole += Separator + *Digest;
  }
  return Whole;
}

static bool runsThinLink(const FlagRequest &Request) {
  return Request.For == Host::Lto || Request.For == Host::Distributor;
}

/// Other options are LLVM's.
static bool isForPlugin(StringRef Option) {
  return optionName(Option).starts_with("hotweave-");
}

static Words pluginOptions(const FlagRequest &Request, StringRef Digest) {
  Words Options;
  if (!Request.Profile.empty())
    Options.push_back("-hotweave-profile=" + absolutePath(Request.Profile));
  if (!Request.Binary.empty())
    Options.push_back("-hotweave-binary=" + absolutePath(Request.Binary));
  // A compile job cannot know that the link will get the order file.
  if (!Request.Profile.empty() && runsThinLink(Request))
    Options.push_back("-hotweave-ordered");
  // llvm-bolt skips some split functions and miscounts jumps between parts.
  if (Request.EmitRelocs && !Request.Profile.empty() &&
      none_of(Request.PluginOptions, [](StringRef Option) {
        return optionName(Option) == "hotweave-split";
      }))
    Options.push_back("-hotweave-split=false");
  if (Request.hasProbes())
    append_range(Options, optionsForGuide(Request.Guide.empty()
                                              ? ""
                                              : absolutePath(Request.Guide),
                                          runsThinLink(Request)));
  if (Request.Counts)
    Options.push_back("-hotweave-count");
  if (Request.RandomSeed)
    Options.push_back("-hotweave-random-seed=" + utostr(*Request.RandomSeed));
  if (Request.Own) {
    erase_if(Options, [&](StringRef Option) {
      return !isForPlugin(Option) &&
             is_contained(Request.Own->LlvmOptions, optionName(Option));
    });
    Options.push_back("-hotweave-link-checked");
  }
  if (Request.Cache)
    append_values(Options,
                  "-hotweave-module-cache=" + Request.Cache->store() + "/",
                  "-hotweave-staging=" + Request.Cache->staging());
  append_range(Options, Request.PluginOptions);
  Options.push_back(("-hotweave-digest=" + Digest).str());
  return Options;
}

static Words compileFlags(const std::string &Plugin, const Words &Options) {
  // Builds give the same flags to assembly files and links. Plain `-mllvm`
  // would reach the assembler, which loads no plugin. `-fplugin` loads it early
  // enough to refuse an old clang, and makes ccache hash it.
  Words Flags = {"--start-no-unused-arguments", "-ffunction-sections",
                 "-fplugin=" + Plugin, "-fpass-plugin=" + Plugin};
  for (const std::string &Option : Options)
    append_values(Flags, "-Xclang", "-mllvm", "-Xclang", Option);
  Flags.push_back("--end-no-unused-arguments");
  return Flags;
}

/// As an input file, not with `-T`, so that the link's own script still
/// applies.
static void addLinkerScript(Words &Flags, StringRef Plugin) {
  std::string Script = (sys::path::parent_path(Plugin) + "/Hotweave.ld").str();
  if (sys::fs::exists(Script))
    return passToLinker(Flags, {Script});
  reportWarning(Script + " is missing, so GNU strip will leave Hotweave's "
                         "sections in the output; llvm-strip removes them");
}

static void addLtoFlags(const FlagRequest &Request, const std::string &Plugin,
                        const Words &Options, Words &Flags) {
  const CacheFolder *Cache = Request.Cache;
  Flags.push_back("-Wl,--lto-basic-block-address-map");
  // The options exist only once the plugin is loaded.
  passToLinker(Flags, {"-mllvm", "-load=" + Plugin});
  // lld reads `--plugin-opt` first, and leaves it out of its cache key, which
  // is how an object can serve another profile.
  if (Cache)
    passToLinker(Flags, {"--plugin-opt=-load=" + Plugin});
  for (const std::string &Option : Options)
    passToLinker(Flags, Cache && isForPlugin(Option)
                            ? Words{"--plugin-opt=" + Option}
                            : Words{"-mllvm", Option});
  passToLinker(Flags, {"--load-pass-plugin=" + Plugin});
  // This acts as soon as it is read, so it follows the other options.
  if (!Request.Guide.empty() || (Cache && Request.Probes))
    passToLinker(Flags, {"-mllvm", "-hotweave-imports"});
  if (Cache)
    passToLinker(Flags, {"--thinlto-cache-dir=" + Cache->staging(), "-mllvm",
                         "-hotweave-stage-objects"});
}

/// lld follows its last distributor, so this one takes the place of the user's,
/// and runs that in turn. The plugin gives the jobs the link's options.
static void addDistributor(const Launching &Launch, StringRef Plugin,
                           Words &Flags) {
  StringRef Prefix = sys::path::parent_path(sys::path::parent_path(Plugin));
  passToLinker(Flags, {("--thinlto-distributor=" + Prefix +
                        "/libexec/hotweave/" + DistributorName)
                           .str()});
  for (const std::string &Argument : Launch.arguments())
    passToLinker(Flags, {"--thinlto-distributor-arg=" + Argument});
}

static Words linkFlags(const FlagRequest &Request, const std::string &Plugin,
                       const Words &Options, const std::string &OrderFile) {
  OwnChoices Own = Request.Own.value_or(OwnChoices());
  bool HasProfile = !Request.Profile.empty();
  Words Flags;
  // A known command has chosen its lld, perhaps by path.
  if (!Request.Own)
    Flags.push_back("-fuse-ld=lld");
  if (!Own.ChoosesBuildId)
    Flags.push_back("-Wl,--build-id");
  addLinkerScript(Flags, Plugin);
  if (Request.EmitRelocs)
    Flags.push_back("-Wl,--emit-relocs");
  if (Request.For != Host::Link)
    addLtoFlags(Request, Plugin, Options, Flags);
  if (Request.For == Host::Distributor)
    addDistributor(Request.Launch, Plugin, Flags);
  if (HasProfile && !Own.OrdersByCallGraph) {
    passToLinker(Flags, {"--symbol-ordering-file=" + OrderFile});
    Flags.push_back("-Wl,--no-warn-symbol-ordering");
  }
  // This drops the order markers, and no function's symbol.
  if ((HasProfile && !Own.KeepsLabels) || Own.DropsLocals)
    Flags.push_back("-Wl,--discard-locals");
  // Compiled objects mark their hot functions `.text.hot`, which must join
  // native code in `.text` for one order to span both.
  if (HasProfile && Request.For != Host::Link && !Own.JoinsText)
    Flags.push_back("-Wl,-z,keep-text-section-prefix");
  return Flags;
}

/// Leaves an unchanged file alone, so that build tools see no reason to relink.
static Error updateFile(StringRef Path, StringRef Text) {
  if (sys::fs::is_regular_file(Path))
    if (auto Old = MemoryBuffer::getFile(Path);
        Old && (*Old)->getBuffer() == Text)
      return Error::success();
  return writeFile(Path, Text);
}

/// lld takes a symbol's first mention, so the user's own order wins.
static Error updateOrderFile(const FlagRequest &Request, const Profile &Bound,
                             StringRef Path) {
  std::string Text;
  raw_string_ostream Stream(Text);
  if (Request.Own && !Request.Own->OrderFile.empty()) {
    auto Own = MemoryBuffer::getFile(Request.Own->OrderFile);
    if (!Own)
      return createFileError(Request.Own->OrderFile, Own.getError());
    Stream << (*Own)->getBuffer() << '\n';
  }
  writeOrderFile(Bound, Stream);
  return updateFile(Path, Text);
}

Expected<Words> prepareFlags(const FlagRequest &Request) {
  Expected<std::string> Plugin = findPlugin();
  if (!Plugin)
    return Plugin.takeError();
  for (const std::string &Path : {Request.Profile, Request.Guide})
    if (sys::fs::exists(Path) && !sys::fs::is_regular_file(Path))
      return failure(Path + ": not a regular file, which the build could read "
                            "again");
  bool Links = Request.For == Host::Lto || Request.For == Host::Link ||
               Request.For == Host::Distributor;
  std::string OrderFile =
      absolutePath(Request.OrderFile.empty() ? Request.Profile + ".order"
                                             : Request.OrderFile);
  if (!Request.Profile.empty()) {
    Expected<Profile> Bound = readBoundProfile(Request.Profile, Request.Binary);
    if (!Bound)
      return Bound.takeError();
    if (none_of(Bound->Functions, [](const auto &Each) { return Each.ran(); }))
      reportWarning(Request.Profile +
                    ": every count is zero, so nothing will move");
    if (!Request.hasProbes() && any_of(Bound->Functions, [](const auto &Each) {
          return hasProbes(Each.Blocks);
        }))
      reportWarning(Request.Profile +
                    ": the recorded build had --probes or --guide; without "
                    "the same option, much of the profile will be stale");
    if (Links || !Request.OrderFile.empty())
      if (Error Cause = updateOrderFile(Request, *Bound, OrderFile))
        return Cause;
  }
  if (!Request.Guide.empty())
    if (Error Cause = readGuide(Request.Guide).takeError())
      return Cause;
  Expected<std::string> Digest = digestOf(Request, *Plugin);
  if (!Digest)
    return Digest.takeError();

  Words Options = pluginOptions(Request, *Digest);
  if (Links)
    return linkFlags(Request, *Plugin, Options, OrderFile);
  if (Request.For == Host::Compile)
    return compileFlags(*Plugin, Options);
  Words Flags = {"-load-pass-plugin=" + *Plugin};
  if (Request.For == Host::Opt)
    append_values(Flags, "-passes=hotweave", "-module-summary", "-module-hash");
  else
    Flags.push_back("-function-sections");
  append_range(Flags, Options);
  return Flags;
}

} // namespace hotweave
