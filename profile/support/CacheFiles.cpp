#include "profile/support/CacheFiles.h"
#include "profile/support/Cursor.h"
#include "profile/support/OutputFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace hotweave {

static constexpr size_t HashDigits = 32;

std::string contentHash(StringRef Bytes) {
  XXH128_hash_t Hash = xxh3_128bits(arrayRefFromStringRef(Bytes));
  return utohexstr(Hash.high64, /*LowerCase=*/true, HashDigits / 2) +
         utohexstr(Hash.low64, /*LowerCase=*/true, HashDigits / 2);
}

std::optional<CacheFile> CacheFile::read(const Twine &Path) {
  auto Buffer = MemoryBuffer::getFile(Path);
  if (!Buffer)
    return std::nullopt;
  StringRef Contents = (*Buffer)->getBuffer().substr(HashDigits);
  if (!(*Buffer)->getBuffer().starts_with(contentHash(Contents)))
    return std::nullopt;
  return CacheFile{std::move(*Buffer), Contents};
}

Error CacheFile::write(StringRef Path, StringRef Contents) {
  // writeOutput syncs to disk before it replaces a file. The checksum makes
  // that needless here, so the old file is removed first.
  if (std::error_code Cause = sys::fs::remove(Path))
    return createFileError(Path, Cause);
  return writeOutput(Path, [&](raw_ostream &Out) {
    Out << contentHash(Contents) << Contents;
    return Error::success();
  });
}

Error offerCacheFile(StringRef Staging, StringRef Name, StringRef Contents,
                     StringRef Attachment) {
  return writeOutput((Staging + "/" + Name).str(), [&](raw_ostream &Out) {
    writeBlob(Attachment, Out);
    Out << Contents;
    return Error::success();
  });
}

static Error accept(StringRef Path, StringRef Staging, StringRef Store) {
  auto Offer = MemoryBuffer::getFile(Path);
  if (!Offer)
    return createFileError(Path, Offer.getError());
  Cursor In((*Offer)->getBuffer());
  StringRef Attachment = In.blob();
  std::string Contents = In.rest().str();
  if (!Attachment.empty()) {
    auto Attached = MemoryBuffer::getFile(Staging + "/" + Attachment);
    // lld prunes its folder when the disk is nearly full.
    if (!Attached)
      return Error::success();
    Contents += (*Attached)->getBuffer();
  }
  return CacheFile::write((Store + "/" + sys::path::filename(Path)).str(),
                          Contents);
}

Error acceptCacheFiles(StringRef Staging, StringRef Store) {
  Expected<std::vector<std::string>> Paths = listFolder(Staging);
  if (!Paths)
    return Paths.takeError();
  for (StringRef Path : *Paths)
    if (Path.ends_with(CacheFileSuffix))
      if (Error Cause = accept(Path, Staging, Store))
        return Cause;
  return Error::success();
}

Expected<std::vector<std::string>> listFolder(StringRef Folder) {
  std::vector<std::string> Paths;
  std::error_code Cause;
  for (sys::fs::directory_iterator Entry(Folder, Cause), End;
       !Cause && Entry != End; Entry.increment(Cause))
    Paths.push_back(Entry->path());
  if (Cause)
    return createFileError(Folder, Cause);
  sort(Paths);
  return Paths;
}

} // namespace hotweave
