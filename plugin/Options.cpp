#include "plugin/Options.h"
#include "layout/counts/Inference.h"
#include "profile/binding/OpenProfile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/WithColor.h"
#include "llvm/Support/xxhash.h"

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
static cl::opt<std::string>
    GuidePath("hotweave-guide", cl::cat(Category), cl::value_desc("file"),
              cl::desc("The .hwp profile that the optimiser follows"));

/// Returns whether the file cannot be read, and warns if it has another hash.
static bool checkFile(cl::opt<std::string> &Path, StringRef Promised) {
  if (Promised.empty() || Path.empty())
    return false;
  auto Buffer = MemoryBuffer::getFile(Path);
  if (!Buffer)
    return Path.error(Path + ": " + Buffer.getError().message());
  if (Promised != utohexstr(xxh3_64bits((*Buffer)->getBuffer()), true))
    WithColor::warning(errs(), "hotweave")
        << Path
        << " has changed since 'hotweave flags' ran; run it again, or "
           "function order and cached objects will follow the old profile\n";
  return false;
}

namespace {

/// Checks the files as the option is read. No pass runs when a cache is warm,
/// and one that ran without its profile would leave its object in the cache.
struct DigestParser : cl::parser<std::string> {
  using parser::parser;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  bool parse(cl::Option &Self, StringRef, StringRef Text, std::string &Value) {
    Value = Text;
    // `hotweave flags` ends it with `.PROFILE+GUIDE`, the hashes that it saw.
    auto [Rest, GuideHash] = Text.split('+');
    return checkFile(ProfilePath, Rest.rsplit('.').second) ||
           checkFile(GuidePath, GuideHash);
  }
};

} // namespace

static cl::opt<std::string, false, DigestParser>
    Digest("hotweave-digest", cl::cat(Category), cl::value_desc("text"),
           cl::desc("Ties cached objects to the plugin and the profile"));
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
  return openProfile(ProfilePath, BinaryPath, [&](Binding &Result) {
    if (!Result.Shortfall.empty())
      Warning = ProfilePath + ": " + Result.Shortfall;
    estimateCounts(Result.Bound);
  });
}

static Expected<std::optional<Guide>> openGuide() {
  if (GuidePath.empty())
    return std::nullopt;
  Expected<Profile> Bound = readProfile(GuidePath);
  if (!Bound)
    return Bound.takeError();
  Expected<Guide> Advice = Guide::from(*Bound);
  if (!Advice)
    return createFileError(GuidePath, Advice.takeError());
  return std::move(*Advice);
}

static Session startSession() {
  PassSettings Settings{HasOrderFile, Split, AlignLoops};
  Settings.Probes = Probes || !GuidePath.empty();
  Settings.ModulePrefix = ModulePrefix;
  if (RandomSeed.getNumOccurrences())
    Settings.RandomSeed = RandomSeed;
  std::string Warning;
  auto Opened = openLayout(Warning);
  return {Settings, std::move(Opened), openGuide(), Warning};
}

const Session &session() {
  static const Session Shared = startSession();
  return Shared;
}

} // namespace hotweave
