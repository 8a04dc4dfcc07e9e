#include "utils/hotweave/support/Files.h"
#include "profile/support/OutputFile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/xxhash.h"
#include <filesystem>
#include <sys/stat.h>
#include <thread>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace hotweave {

Error errorAt(StringRef Path, std::error_code Cause) {
  return Cause ? createFileError(Path, Cause) : Error::success();
}

std::string absolutePath(const Twine &Path) {
  SmallString<256> Full;
  Path.toVector(Full);
  // Without a working folder, the path as given is the best there is.
  std::ignore = fs::make_absolute(Full);
  sys::path::remove_dots(Full);
  return std::string(Full);
}

std::string hiddenNameBeside(StringRef Path, StringRef Purpose) {
  SmallString<128> Name(sys::path::parent_path(Path));
  sys::path::append(Name, ".hotweave-" + Purpose + "-" +
                              utohexstr(xxh3_64bits(sys::path::filename(Path)),
                                        /*LowerCase=*/true));
  return std::string(Name);
}

std::string stampOf(const std::string &Path) {
  fs::file_status Status;
  if (fs::status(Path, Status))
    return "";
  return formatv("{0}@{1}", Status.getSize(),
                 Status.getLastModificationTime().time_since_epoch().count());
}

Expected<std::string> digestOfFile(const std::string &Path) {
  auto Bytes = MemoryBuffer::getFile(Path);
  if (!Bytes)
    return createFileError(Path, Bytes.getError());
  return utohexstr(xxh3_64bits((*Bytes)->getBuffer()), /*LowerCase=*/true);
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

Error writeFile(StringRef Path, StringRef Contents) {
  return writeOutput(Path, [&](raw_ostream &Out) {
    Out << Contents;
    return Error::success();
  });
}

Error copyProgram(const std::string &From, const std::string &To) {
  std::string Copy = hiddenNameBeside(To, "copy");
  FileRemover Remover(Copy);
  std::error_code Cause = fs::remove(Copy);
  if (!Cause)
    std::filesystem::copy_file(From, Copy, Cause);
  if (!Cause)
    Cause = fs::rename(Copy, To);
  return errorAt(To, Cause);
}

static void addFilesUnder(const std::string &Folder, Words &Files) {
  // A folder that cannot be read is treated as empty.
  std::error_code Cause;
  for (fs::directory_iterator Entry(Folder, Cause, /*follow_symlinks=*/false),
       End;
       !Cause && Entry != End; Entry.increment(Cause)) {
    StringRef Name = sys::path::filename(Entry->path());
    if (Name == ".git" || Name.starts_with(".hotweave"))
      continue;
    if (Entry->type() == fs::file_type::directory_file)
      addFilesUnder(Entry->path(), Files);
    else if (Entry->type() == fs::file_type::regular_file ||
             Entry->type() == fs::file_type::symlink_file)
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
  // `cp -p` and `mv` preserve the modification time, but not the change time.
  struct stat File = {}, Mark = {};
  return lstat(Path.c_str(), &File) == 0 && stat(Marker.c_str(), &Mark) == 0 &&
         std::tie(File.st_ctim.tv_sec, File.st_ctim.tv_nsec) >=
             std::tie(Mark.st_ctim.tv_sec, Mark.st_ctim.tv_nsec);
}

void waitBeforeReplacing(const Words &Paths) {
  // The kernel stamps files by a clock that may be a tick behind.
  constexpr std::chrono::nanoseconds Gap = std::chrono::milliseconds(1020);
  sys::TimePoint<> Newest;
  for (const std::string &Path : Paths)
    if (fs::file_status Status; !fs::status(Path, Status))
      Newest = std::max(Newest, Status.getLastModificationTime());
  auto Age = std::chrono::system_clock::now() - Newest;
  std::this_thread::sleep_for(std::min(Gap, Gap - Age));
}

std::string variable(StringRef Name) {
  return sys::Process::GetEnv(Name).value_or("");
}

void setVariable(const char *Name, const std::string &Value) {
  setenv(Name, Value.c_str(), /*overwrite=*/true);
}

} // namespace hotweave
