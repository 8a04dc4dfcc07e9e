#include "plugin/Options.h"
#include "layout/Estimator.h"
#include "profile/Failure.h"
#include "profile/binding/Binder.h"
#include "profile/formats/Fdata.h"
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

/// Binds the fdata profile and returns it as the bytes of a `.hwp` file.
static Expected<std::unique_ptr<MemoryBuffer>> bindRaw(std::string &Warning) {
  if (BinaryPath.empty())
    return failure(ProfilePath.getValue() +
                   ": not a .hwp file; for fdata, add -hotweave-binary=FILE "
                   "or bind it with 'hotweave merge --binary'");
  Expected<RawProfile> Raw = readFdataFile(ProfilePath);
  if (!Raw)
    return Raw.takeError();
  auto File = Binary::open(BinaryPath);
  if (!File)
    return File.takeError();
  Expected<Binding> Result = bindProfile(*Raw, **File);
  if (!Result)
    return createFileError(ProfilePath, Result.takeError());
  if (!Result->Shortfall.empty())
    Warning = ProfilePath + ": " + Result->Shortfall;
  estimateCounts(Result->Bound);
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  writeHwp(Result->Bound, Out);
  return MemoryBuffer::getMemBufferCopy(Bytes, ProfilePath);
}

static Expected<std::unique_ptr<HwpReader>> openProfile(std::string &Warning) {
  if (ProfilePath.empty())
    return nullptr;
  auto Buffer = MemoryBuffer::getFile(ProfilePath);
  if (!Buffer)
    return createFileError(ProfilePath, Buffer.getError());
  if (!looksLikeHwp((*Buffer)->getBuffer()))
    if (Error Cause = bindRaw(Warning).moveInto(*Buffer))
      return Cause;
  return HwpReader::open(std::move(*Buffer));
}

static Expected<std::optional<Guide>> openGuide() {
  if (GuidePath.empty())
    return std::nullopt;
  auto Buffer = MemoryBuffer::getFile(GuidePath);
  if (!Buffer)
    return createFileError(GuidePath, Buffer.getError());
  auto Reader = HwpReader::open(std::move(*Buffer));
  if (!Reader)
    return Reader.takeError();
  Expected<Profile> Bound = (*Reader)->readAll();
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
  auto Opened = openProfile(Warning);
  return {Settings, std::move(Opened), openGuide(), Warning};
}

const Session &session() {
  static const Session Shared = startSession();
  return Shared;
}

} // namespace hotweave
