#include "passes/cache/LinkCache.h"
#include "passes/host/GuideContacts.h"
#include "passes/host/HostCommand.h"
#include "passes/host/InParallel.h"
#include "profile/support/Cursor.h"
#include "profile/support/Failure.h"
#include "profile/support/LinkerArguments.h"
#include "profile/support/OutputFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace hotweave {

static constexpr StringLiteral ModuleKind = "module";

Expected<LinkCache> LinkCache::open(std::string Prefix, std::string Staging,
                                    std::string GuideDigest) {
  Expected<Words> Command = hostCommand();
  if (!Command)
    return Command.takeError();
  // The profile is not part of LLVM's cache key in this link. Objects written
  // to any cache but the staging folder would be reused for the wrong profile.
  Words Folders = optionValues(*Command, "thinlto-cache-dir");
  if (!Staging.empty() && (Folders.empty() || Folders.back() != Staging))
    return failure(
        "the linker was given another --thinlto-cache-dir after "
        "Hotweave's; remove it, or give 'hotweave optimize' --no-cache");
  LinkCache Cache;
  Cache.Prefix = std::move(Prefix);
  Cache.Staging = std::move(Staging);
  Cache.GuideDigest = std::move(GuideDigest);
  Cache.Settings = hashHostSettings(*Command);
  return Cache;
}

LinkCache LinkCache::forJob(std::string Prefix, std::string Staging,
                            std::string GuideDigest, std::string Settings,
                            std::string Slot) {
  LinkCache Cache;
  Cache.Prefix = std::move(Prefix);
  Cache.Staging = std::move(Staging);
  Cache.GuideDigest = std::move(GuideDigest);
  Cache.Settings = std::move(Settings);
  Cache.Slot = std::move(Slot);
  return Cache;
}

/// The file's name comes from the module's source file, and from the archive or
/// folder that holds its object. The module's own name would not do, since
/// offsets in archives move and objects may have temporary names. If two
/// modules get the same path, that costs only a cache miss.
std::string LinkCache::pathOf(StringRef Kind, const Module &M) const {
  StringRef Name = M.getModuleIdentifier();
  StringRef Home = Name.ends_with(")") ? Name.rsplit(" at ").first
                                       : sys::path::parent_path(Name);
  bool IsGuided = !GuideDigest.empty() && !contactsIfUntouched(M);
  return (Prefix + Kind + (IsGuided ? "-guided-" : "-") + Settings + "-" +
          contentHash(M.getSourceFileName() + '\0' + Home.str()) +
          CacheFileSuffix)
      .str();
}

std::optional<CacheFile> LinkCache::findModule(const Module &M) const {
  return CacheFile::read(pathOf(ModuleKind, M));
}

Error LinkCache::keepModule(const Module &M, StringRef Contents) const {
  std::string Path = pathOf(ModuleKind, M);
  if (Staging.empty())
    return CacheFile::write(Path, Contents);
  return offerCacheFile(Staging, sys::path::filename(Path), Contents);
}

Error LinkCache::offerObject(StringRef Name, StringRef Key,
                             StringRef Conditions) const {
  std::string Contents;
  raw_string_ostream Out(Contents);
  writeBlob(Key, Out);
  Out << Conditions;
  return offerCacheFile(Staging, Name, Contents, Key);
}

std::string LinkCache::slotPath(StringRef Name) const {
  return (Staging + "/job-" + Name).str();
}

Error LinkCache::keepObject(const Module &M, StringRef Path,
                            const DecisionLog &Log) const {
  // LLVM has no key for full LTO, nor for a module without a hash.
  if (Staging.empty() || (Path.empty() && Slot.empty()))
    return Error::success();
  std::string Place = pathOf(Log.isPlain() ? "plain" : "profiled", M);
  StringRef Name = sys::path::filename(Place);
  std::optional<StringRef> Contacts = contactsIfUntouched(M);
  std::string Conditions;
  raw_string_ostream Stream(Conditions);
  encodeULEB128(Contacts.has_value(), Stream);
  writeBlob(Contacts.value_or(GuideDigest), Stream);
  writeBlob(Log.encode(), Stream);
  if (Slot.empty())
    return offerObject(Name, sys::path::filename(Path), Conditions);
  return writeOutput(slotPath(Slot), [&](raw_ostream &Out) {
    writeBlob(Name, Out);
    Out << Conditions;
    return Error::success();
  });
}

static std::string hashOfFile(const Twine &Path) {
  auto Bytes = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                     /*RequiresNullTerminator=*/false);
  return Bytes ? contentHash((*Bytes)->getBuffer()) : "";
}

std::vector<std::pair<std::string, std::string>>
LinkCache::stagedObjects() const {
  std::vector<std::pair<std::string, std::string>> Objects;
  for (StringRef Path :
       expectedToOptional(listFolder(Staging)).value_or(Words()))
    if (StringRef Key = sys::path::filename(Path);
        Key.starts_with("llvmcache-"))
      Objects.emplace_back(hashOfFile(Path), Key);
  return Objects;
}

LinkCache::JobObjects
LinkCache::identifyJobObjects(const Words &Objects) const {
  // If two modules give the same bytes, their keys cannot be told apart, and
  // neither is kept. A hash like that has an empty slot.
  JobObjects Made{{"", ""}};
  for (const auto &[Hash, Key] : stagedObjects())
    Made[Hash] = "";
  for (auto [Position, Path] : enumerate(Objects))
    if (auto [Entry, IsNew] =
            Made.try_emplace(hashOfFile(Path), utostr(Position));
        !IsNew)
      Entry->second = "";
  return Made;
}

Error LinkCache::keepJobObjects(const JobObjects &Made) const {
  for (const auto &[Hash, Key] : stagedObjects()) {
    // A job leaves its slot empty if its object must not be used again.
    auto Left = MemoryBuffer::getFile(slotPath(Made.lookup(Hash)));
    if (!Left)
      continue;
    Cursor In((*Left)->getBuffer());
    StringRef Name = In.blob();
    if (Error Cause = offerObject(Name, Key, In.rest()))
      return Cause;
  }
  return Error::success();
}

Error LinkCache::stage(StringRef Path, const HwpReader *Reader,
                       const Session &Shared) const {
  StringRef Name = Path.substr(Prefix.size());
  if (!Path.starts_with(Prefix) || !Name.ends_with(CacheFileSuffix))
    return Error::success();
  if (!Name.contains(Settings))
    return errorCodeToError(sys::fs::remove(Path));
  if (Name.starts_with(ModuleKind))
    return Error::success();
  std::optional<CacheFile> File = CacheFile::read(Path);
  if (!File)
    return Error::success();
  Cursor In(File->Contents);
  StringRef Key = In.blob();
  bool WasUntouched = In.number();
  StringRef ContactsOrDigest = In.blob();
  const GuideCounts *Guide = Shared.guideIfUsable();
  if (WasUntouched ? Guide && touches(*Guide, ContactsOrDigest)
                   : ContactsOrDigest != GuideDigest)
    return Error::success();
  StringRef Log = In.blob();
  auto Object = replayDecisions(Log, In.rest(), Reader, Shared.Settings);
  if (!Object)
    return Error::success();
  return writeOutput((Staging + "/" + Key).str(), [&](raw_ostream &Out) {
    Out << *Object;
    return Error::success();
  });
}

Error LinkCache::stageObjects(const Session &Shared) const {
  Expected<const HwpReader *> Reader = Shared.profileOrFailure();
  if (!Reader)
    return Reader.takeError();
  Expected<Words> Paths = listFolder(sys::path::parent_path(Prefix + "file"));
  if (!Paths)
    return Paths.takeError();
  return inParallel(Paths->size(), [&](size_t Position) {
    return stage((*Paths)[Position], *Reader, Shared);
  });
}

} // namespace hotweave
