#include "plugin/Options.h"
#include "layout/counts/Inference.h"
#include "layout/guide/GuideParts.h"
#include "passes/distributed/DistributedLink.h"
#include "passes/distributed/JobMachine.h"
#include "passes/guide/ImportList.h"
#include "passes/host/HostCommand.h"
#include "profile/binding/OpenProfile.h"
#include "profile/support/Failure.h"
#include "profile/support/LinkerArguments.h"
#include "profile/support/Messages.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/xxhash.h"
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

namespace hotweave {

static cl::OptionCategory Category("Hotweave options");

static cl::opt<std::string>
    ProfilePath("hotweave-profile", cl::cat(Category), cl::value_desc("file"),
                cl::desc("The .hwp profile, or fdata with -hotweave-binary"));
static cl::opt<std::string>
    BinaryPath("hotweave-binary", cl::cat(Category), cl::value_desc("file"),
               cl::desc("The binary that an fdata profile was recorded from"));
static cl::opt<bool>
    Probes("hotweave-probes", cl::cat(Category),
           cl::desc("Mark blocks, so that a recording can be a guide"));
static cl::opt<bool>
    Counts("hotweave-count", cl::cat(Category),
           cl::desc("Count every edge, for 'hotweave record --mode exact'"));
static cl::opt<std::string>
    GuidePath("hotweave-guide", cl::cat(Category), cl::value_desc("file"),
              cl::desc("The .hwp profile that the optimiser follows"));

static cl::opt<bool> IsLinkChecked(
    "hotweave-link-checked", cl::cat(Category),
    cl::desc("For 'hotweave optimize': do not warn of the link's options"));

/// For each file that the digest covers, the path of a copy that cannot change.
static StringMap<std::string> Snapshots;

static std::string snapshotOf(const std::string &Path) {
  return Snapshots.contains(Path) ? Snapshots[Path] : Path;
}

/// Returns the path of a file that holds \p Bytes until the host exits.
static Expected<std::string> fileInMemory(StringRef Bytes, StringRef What) {
  int Copy = memfd_create("hotweave", MFD_CLOEXEC);
  if (Copy < 0 ||
      write(Copy, Bytes.data(), Bytes.size()) != ssize_t(Bytes.size()))
    return systemFailure("cannot copy " + What);
  return "/proc/self/fd/" + itostr(Copy);
}

/// Checks that the file has the promised \p Hash, and makes a private copy.
/// Caches store this job's output under the digest, so the job must use exactly
/// the bytes that were hashed, even if the file is replaced meanwhile.
static Error takeSnapshot(const std::string &Path, StringRef Hash) {
  if (Hash.empty() || Path.empty())
    return Error::success();
  auto Buffer = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false,
                                      /*IsVolatile=*/true);
  if (!Buffer)
    return failure(Path + ": " + Buffer.getError().message());
  StringRef Bytes = (*Buffer)->getBuffer();
  if (Hash != utohexstr(xxh3_64bits(Bytes), /*LowerCase=*/true))
    return failure(Path + " has changed since 'hotweave flags' ran; run it "
                          "again, or caches would mix the two versions");
  return fileInMemory(Bytes, Path).moveInto(Snapshots[Path]);
}

static FileHashes Promised;

static bool isJob() { return !jobIndexPath().empty(); }

/// Null unless this is a job that has one. checkGuideOfJob reports a failure.
static const Brief *brief() {
  return expectedToOptional(jobBrief()).value_or(nullptr);
}

/// A thin link need not have the profile. Its jobs then read all of it.
static bool hasPartOfProfile() {
  return brief() && !Promised.Profile.empty() &&
         brief()->Hashes.Profile == Promised.Profile;
}

/// `hotweave flags` writes `PLUGIN[.BINARY][.PROFILE][+GUIDE]`, all hashes.
static Error checkDigest(StringRef Text) {
  auto [Rest, GuideHash] = Text.split('+');
  auto [Start, ProfileHash] = Rest.rsplit('.');
  Promised = {GuideHash.str(), Rest.split('.').second.str()};
  if (!hasPartOfProfile()) {
    if (Error Cause = takeSnapshot(BinaryPath, Start.rsplit('.').second))
      return Cause;
    if (Error Cause = takeSnapshot(ProfilePath, ProfileHash))
      return Cause;
  }
  return isJob() ? checkGuideOfJob(GuidePath, GuideHash)
                 : takeSnapshot(GuidePath, GuideHash);
}

/// A host can have any name, but only lld takes both of these options. clang
/// loads the plugin with `-fpass-plugin`, and opt and llc have no `-mllvm`.
static bool isLinker(const Words &Command) {
  return !optionValues(Command, "load-pass-plugin").empty() &&
         !optionValues(Command, "mllvm").empty();
}

static LinkKnowledge knowledgeOfLink() {
  return {session(), preemption(), linkCache(), Promised};
}

static Error onDigest(StringRef Text) {
  if (Error Cause = checkDigest(Text))
    return Cause;
  Expected<Words> Command = hostCommand();
  if (!Command)
    return Command.takeError();
  // A command may have the flags twice.
  static bool IsFirst = true;
  if (!isLinker(*Command) || !std::exchange(IsFirst, false))
    return Error::success();
  if (!IsLinkChecked)
    for_each(describeClashes(*Command), reportWarning);
  return briefJobsOfLink(*Command, knowledgeOfLink);
}

/// Leaves in \p Bound the profile that the counts were made from.
static Expected<GuideCounts> readGuide(Profile &Bound) {
  if (Error Cause = readProfile(snapshotOf(GuidePath)).moveInto(Bound))
    return Cause;
  Expected<GuideCounts> Guide = GuideCounts::from(Bound);
  if (!Guide)
    return createFileError(GuidePath, Guide.takeError());
  return Guide;
}

static Preemption Exports;

const Preemption &preemption() {
  // In a job, starting the session reads them.
  session();
  return Exports;
}

/// Sets Exports from the linker's command, and returns that command.
static Expected<Words> readExports() {
  Expected<Words> Command = hostCommand();
  if (Command)
    Exports = Preemption(*Command);
  return Command;
}

static Error onKeepPreemption(StringRef) {
  return isJob() ? Error::success() : readExports().takeError();
}

/// The guide that the imports were chosen by, until the session takes it over.
static std::optional<GuideCounts> GuideOfImports;

/// Gives ThinLTO the guide's list of imports, unless the user has given one.
static Error onImports(StringRef) {
  // Such a link has this option only so that lld's cache key is a guided one's.
  if (Probes && GuidePath.empty())
    return Error::success();
  Words Command;
  if (Error Cause = readExports().moveInto(Command))
    return Cause;
  GuideOfImports.reset();
  constexpr StringLiteral ListOption = "thinlto-workload-def";
  cl::Option *List = cl::getRegisteredOptions().lookup(ListOption);
  if (!List || GuidePath.empty())
    return failure("this needs -hotweave-guide, and LLVM's -" + ListOption);
  if (List->getNumOccurrences())
    return Error::success();
  Profile Bound;
  if (Error Cause = readGuide(Bound).moveInto(GuideOfImports))
    return Cause;
  Expected<std::string> Path =
      fileInMemory(listImports(Bound, *GuideOfImports, Command, Exports),
                   "the list of imports");
  if (!Path)
    return Path.takeError();
  List->addOccurrence(0, ListOption, *Path);
  return Error::success();
}

static Error onStage(StringRef) {
  if (!linkCache())
    return failure("this needs -hotweave-module-cache");
  // The objects in the cache have no counters.
  if (Counts)
    return session().profileOrFailure().takeError();
  return linkCache()->stageObjects(session());
}

namespace {

/// An option parser that calls \p Act as soon as the option is read, when an
/// error still stops the host. A pass would be too late: none runs on a cache
/// hit, and lld caches an object even if a pass reported an error.
template <Error (*Act)(StringRef)>
struct ActingParser : cl::parser<std::string> {
  using parser::parser;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  bool parse(cl::Option &Self, StringRef, StringRef Text, std::string &Value) {
    Value = Text;
    Error Cause = Act(Text);
    return Cause && Self.error(toString(std::move(Cause)));
  }
};

} // namespace

static cl::opt<std::string, false, ActingParser<onDigest>>
    Digest("hotweave-digest", cl::cat(Category), cl::value_desc("text"),
           cl::desc("Ties cached objects to the plugin and the profile"));
static cl::opt<std::string, false, ActingParser<onImports>>
    Imports("hotweave-imports", cl::cat(Category), cl::ValueDisallowed,
            cl::desc("For lld, after the digest: import what the guide needs"));
static cl::opt<std::string, false, ActingParser<onKeepPreemption>>
    KeepPreemption("hotweave-keep-preemption", cl::cat(Category),
                   cl::ValueDisallowed,
                   cl::desc("For lld, with -enable-import-metadata: inline no "
                            "export of a library into its other files"));
static cl::opt<std::string, false, ActingParser<onStage>>
    Stage("hotweave-stage-objects", cl::cat(Category), cl::ValueDisallowed,
          cl::desc("For 'hotweave optimize', last: fill lld's cache folder"));
static cl::opt<std::string, false, ActingParser<adoptLinkerCodeGeneration>>
    LinkerCodeGeneration(
        "hotweave-linker-codegen", cl::cat(Category), cl::value_desc("level"),
        cl::desc("For a distributor's job, first: generate code as lld would"));
static cl::opt<std::string> Staging(
    "hotweave-staging", cl::cat(Category), cl::value_desc("folder"),
    cl::desc("For 'hotweave optimize': lld's cache folder for this link"));
static cl::opt<bool> HasOrderFile(
    "hotweave-ordered", cl::cat(Category),
    cl::desc("The linker is given the order file of 'hotweave flags'"));
static cl::opt<bool>
    Split("hotweave-split", cl::cat(Category), cl::init(true),
          cl::desc("Move blocks that never ran to a cold part"));
static cl::opt<bool> AlignLoops("hotweave-align-loops", cl::cat(Category),
                                cl::init(true), cl::desc("Align hot loops"));
static cl::opt<std::string> ModulePrefix(
    "hotweave-module-cache", cl::cat(Category), cl::value_desc("prefix"),
    cl::desc("For 'hotweave optimize': keep optimised modules here"));
static cl::opt<uint64_t> RandomSeed(
    "hotweave-random-seed", cl::cat(Category),
    cl::desc("For testing: give every function a random order and split"));

static Expected<std::unique_ptr<HwpReader>> openLayout(std::string &Warning) {
  if (ProfilePath.empty())
    return nullptr;
  if (hasPartOfProfile())
    return HwpReader::open(MemoryBuffer::getMemBuffer(
        brief()->ProfilePart, ProfilePath, /*RequiresNullTerminator=*/false));
  return openProfile(snapshotOf(ProfilePath), snapshotOf(BinaryPath),
                     [&](Binding &Result) {
                       if (!Result.Shortfall.empty())
                         Warning = ProfilePath + ": " + Result.Shortfall;
                       estimateCounts(Result.Bound);
                     });
}

static Expected<std::optional<GuideCounts>> openGuide() {
  if (isJob())
    if (Error Cause = checkGuideOfJob(GuidePath, Promised.Guide))
      return Cause;
  if (GuidePath.empty())
    return std::nullopt;
  if (brief())
    return GuideParts::decode(brief()->GuidePart);
  if (GuideOfImports)
    return std::exchange(GuideOfImports, std::nullopt);
  Profile Bound;
  return readGuide(Bound);
}

static std::optional<LinkCache> Cache;

static Error openCache() {
  if (ModulePrefix.empty())
    return Error::success();
  if (GuidePath.empty() != Promised.Guide.empty())
    return failure("a cache needs the -hotweave-digest of its guide");
  if (!isJob())
    return LinkCache::open(ModulePrefix, Staging, Promised.Guide)
        .moveInto(Cache);
  if (brief())
    Cache = LinkCache::forJob(ModulePrefix, Staging, Promised.Guide,
                              brief()->CacheSettings, brief()->CacheSlot);
  return Error::success();
}

static Error readExportsOfJob() {
  return brief() ? Preemption::decode(brief()->Exports).moveInto(Exports)
                 : Error::success();
}

static Session startSession() {
  PassSettings Settings{{HasOrderFile, Split, AlignLoops}};
  Settings.Probes = Probes || !GuidePath.empty();
  Settings.KeepsPreemption = KeepPreemption.getNumOccurrences() != 0;
  Settings.Counts = Counts;
  if (RandomSeed.getNumOccurrences())
    Settings.RandomSeed = RandomSeed;
  std::string Warning;
  auto Opened = openLayout(Warning);
  return {Settings, std::move(Opened), openGuide(),
          joinErrors(openCache(), readExportsOfJob()), Warning};
}

const Session &session() {
  static const Session Shared = startSession();
  return Shared;
}

const LinkCache *linkCache() {
  // Starting the session opens the cache.
  session();
  return Cache ? &*Cache : nullptr;
}

} // namespace hotweave
