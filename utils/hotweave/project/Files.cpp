#include "utils/hotweave/project/Files.h"
#include "profile/support/OutputFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"
#include <filesystem>
#include <sys/stat.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace hotweave {

static Error errorAt(StringRef Path, std::error_code Cause) {
  return Cause ? createFileError(Path, Cause) : Error::success();
}

Expected<Fields> Fields::read(const std::string &Path) {
  auto Bytes = MemoryBuffer::getFile(Path);
  if (!Bytes)
    return createFileError(Path, Bytes.getError());
  Fields Result;
  for (StringRef Field : split((*Bytes)->getBuffer(), '\0')) {
    auto [Name, Value] = Field.split('=');
    if (!Name.empty())
      Result[Name.str()].push_back(Value.str());
  }
  return Result;
}

Error Fields::write(const std::string &Path) const {
  return writeOutput(Path, [&](raw_ostream &Out) {
    for (const auto &[Name, List] : Values)
      for (const std::string &Value : List)
        Out << Name << '=' << Value << '\0';
    return Error::success();
  });
}

Words Fields::all(const std::string &Name) const {
  auto Found = Values.find(Name);
  return Found == Values.end() ? Words() : Found->second;
}

std::string Fields::one(const std::string &Name) const {
  auto Found = Values.find(Name);
  return Found == Values.end() || Found->second.empty() ? ""
                                                        : Found->second.front();
}

std::string stampOf(const std::string &Path) {
  fs::file_status Status;
  if (fs::status(Path, Status))
    return "";
  return formatv("{0}@{1}", Status.getSize(),
                 Status.getLastModificationTime().time_since_epoch().count());
}

std::string digestOf(StringRef Bytes) {
  XXH128_hash_t Hash = xxh3_128bits(arrayRefFromStringRef(Bytes));
  return formatv("{0:x-16}{1:x-16}", Hash.high64, Hash.low64);
}

Expected<std::string> digestOfFile(const std::string &Path) {
  auto Bytes = MemoryBuffer::getFile(Path);
  if (!Bytes)
    return createFileError(Path, Bytes.getError());
  return digestOf((*Bytes)->getBuffer());
}

std::string resolvePath(StringRef Directory, StringRef Path) {
  SmallString<256> Whole(Path);
  sys::path::make_absolute(Directory, Whole);
  // The file itself may be missing, or a link that is about to be replaced.
  SmallString<256> Real;
  if (fs::real_path(sys::path::parent_path(Whole), Real)) {
    sys::path::remove_dots(Whole, /*remove_dot_dot=*/true);
    return std::string(Whole);
  }
  sys::path::append(Real, sys::path::filename(Whole));
  sys::path::remove_dots(Real, /*remove_dot_dot=*/true);
  return std::string(Real);
}

bool isInside(StringRef Folder, StringRef Path) {
  return Path.consume_front(Folder.rtrim('/')) &&
         (Path.empty() || Path.front() == '/');
}

StringRef relativeTo(StringRef Folder, StringRef Path) {
  return isInside(Folder, Path) ? Path.substr(Folder.size()).ltrim('/') : Path;
}

Expected<std::string> workingDirectory() {
  SmallString<256> Real;
  if (std::error_code Cause = fs::real_path(".", Real))
    return createFileError("the working folder", Cause);
  return std::string(Real);
}

Error makeFolder(const std::string &Path) {
  return errorAt(
      Path, fs::create_directories(Path, /*IgnoreExisting=*/true, fs::all_all));
}

Error emptyFolder(const std::string &Path) {
  std::error_code Cause;
  std::filesystem::remove_all(Path, Cause);
  return Cause ? errorAt(Path, Cause) : makeFolder(Path);
}

Error removeFile(const std::string &Path) {
  return errorAt(Path, fs::remove(Path));
}

Error keepFile(const std::string &From, const std::string &To, bool MayShare) {
  std::error_code Cause;
  std::filesystem::path Real = std::filesystem::canonical(From, Cause);
  if (Cause || (MayShare && !fs::create_hard_link(Real.c_str(), To)))
    return errorAt(From, Cause);
  auto Time = std::filesystem::last_write_time(Real, Cause);
  if (!Cause)
    std::filesystem::copy_file(Real, To, Cause);
  if (!Cause)
    std::filesystem::last_write_time(To, Time, Cause);
  return errorAt(To, Cause);
}

static void addFilesUnder(const std::string &Folder, Words &Files) {
  // What cannot be read holds nothing of the build's.
  std::error_code Cause;
  for (fs::directory_iterator Entry(Folder, Cause, /*follow_symlinks=*/false),
       End;
       !Cause && Entry != End; Entry.increment(Cause)) {
    StringRef Name = sys::path::filename(Entry->path());
    if (Name == ".git" || Name.starts_with(".hotweave"))
      continue;
    if (Entry->type() == fs::file_type::directory_file)
      addFilesUnder(Entry->path(), Files);
    else if (Entry->type() == fs::file_type::regular_file)
      Files.push_back(Entry->path());
  }
}

Words filesUnder(const std::string &Folder) {
  Words Files;
  addFilesUnder(Folder, Files);
  sort(Files);
  return Files;
}

bool changedSince(const std::string &Path, const std::string &Marker) {
  // `cp -p` and `mv` keep a file's own time, but not its inode's.
  struct stat File = {}, Mark = {};
  return stat(Path.c_str(), &File) == 0 && stat(Marker.c_str(), &Mark) == 0 &&
         std::tie(File.st_ctim.tv_sec, File.st_ctim.tv_nsec) >=
             std::tie(Mark.st_ctim.tv_sec, Mark.st_ctim.tv_nsec);
}

} // namespace hotweave
