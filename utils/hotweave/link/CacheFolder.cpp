#include "utils/hotweave/link/CacheFolder.h"
#include "profile/support/CacheFiles.h"
#include <filesystem>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace hotweave {

/// There is no way to tell that a module has left the link for good, so a cache
/// file is removed once it is this old.
static constexpr std::chrono::hours LongestLife{24 * 30};

std::optional<std::string> obstacleToCache(const Words &Options) {
  static constexpr StringLiteral Parts[] = {
      // A module yields more than its object.
      "dwo_dir", "-remarks", "save-temps", "stats-file",
      // The user's own distributor may have jobs that cannot see the cache.
      "thinlto-distributor",
      // A module depends on the whole program in a way that LLVM's key omits.
      "memprof-context", "thinlto-funcattrs", "codegen-data",
      // LLVM reads more options from a file.
      "=@"};
  for (StringRef Word : Options)
    for (StringRef Part : Parts)
      if (Word.starts_with("-") && Word.contains(Part))
        return Word.str();
  return std::nullopt;
}

/// Removes old cache files, and whatever a killed run or another release has
/// left in the store.
static Error prune(StringRef Store) {
  if (!fs::exists(Store))
    return Error::success();
  Expected<Words> Paths = listFolder(Store);
  if (!Paths)
    return Paths.takeError();
  auto Oldest = std::chrono::system_clock::now() - LongestLife;
  for (const std::string &Path : *Paths) {
    fs::file_status File;
    if (StringRef(Path).ends_with(CacheFileSuffix) && !fs::status(Path, File) &&
        fs::is_regular_file(File) && File.getLastModificationTime() > Oldest)
      continue;
    std::error_code Cause;
    std::filesystem::remove_all(Path, Cause);
    if (Cause)
      return createFileError(Path, Cause);
  }
  return Error::success();
}

static std::string storeIn(StringRef Folder, CacheKind Kind) {
  return Folder.str() + (Kind.HasProbes ? "/guided-cache" : "/cache") +
         (Kind.HasStaticCxx ? "-static" : "");
}

Error CacheFolder::open(StringRef Folder, CacheKind Kind) {
  for (bool HasProbes : {false, true})
    for (bool HasStaticCxx : {false, true})
      if (Error Failed = prune(storeIn(Folder, {HasProbes, HasStaticCxx})))
        return Failed;
  std::string Path = storeIn(Folder, Kind);
  SmallString<128> Whole(Path);
  std::error_code Cause = fs::make_absolute(Whole);
  if (!Cause)
    Cause = fs::create_directory(Whole);
  if (Cause)
    return createFileError(Path, Cause);
  Store = Whole.str();
  // LLVM replaces each `%` in a temporary file's path by a random digit, so lld
  // cannot use a folder whose path has one.
  bool SuitsLld = !Whole.str().contains('%');
  return Staging.create(SuitsLld ? Store + "/link" : "hotweave-link",
                        fs::owner_all | fs::group_all);
}

Error CacheFolder::accept() const { return acceptCacheFiles(staging(), Store); }

Expected<bool> CacheFolder::discard() const {
  Expected<Words> Paths = listFolder(Store);
  if (!Paths)
    return Paths.takeError();
  erase_if(*Paths,
           [](StringRef Path) { return !Path.ends_with(CacheFileSuffix); });
  for (const std::string &Path : *Paths)
    if (std::error_code Cause = fs::remove(Path))
      return createFileError(Path, Cause);
  return !Paths->empty();
}

} // namespace hotweave
