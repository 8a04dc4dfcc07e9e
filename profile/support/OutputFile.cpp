// Output goes to a temporary file beside its target, and is renamed when whole.

#include "profile/support/OutputFile.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/raw_ostream.h"
#include <filesystem>
#include <unistd.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace hotweave {

using Writer = function_ref<Error(raw_ostream &)>;

static constexpr StringLiteral TemporaryPrefix = ".hotweave-unfinished-";

static Error writeAndFlush(raw_fd_ostream &Out, const Twine &Name,
                           Writer Write) {
  Out.SetBufferSize(size_t(1) << 16);
  Error Result = Write(Out);
  Out.flush();
  std::error_code Cause = Out.error();
  Out.clear_error();
  if (Result || !Cause)
    return Result;
  return createFileError(Name, Cause);
}

static Error writeInPlace(StringRef Path, Writer Write) {
  std::error_code Cause;
  raw_fd_ostream Out(Path, Cause, fs::CD_OpenExisting, fs::FA_Write,
                     fs::OF_Append);
  return Cause ? createFileError(Path, Cause) : writeAndFlush(Out, Path, Write);
}

/// Unlike real_path, this follows a link whose target is not there yet.
static std::filesystem::path followLinks(std::filesystem::path Path) {
  for (;;) {
    std::error_code NotALink;
    std::filesystem::path Next = std::filesystem::read_symlink(Path, NotALink);
    if (NotALink)
      return Path;
    Path = Path.parent_path() / Next;
  }
}

static Error replace(StringRef Path, const fs::file_status &Old, Writer Write) {
  std::filesystem::path Target = followLinks(Path.str());
  // LLVM's TempFile is not used, because it would also randomise any `%` in the
  // folder's name.
  SmallString<32> Name;
  fs::createUniquePath(TemporaryPrefix + "%%%%%%%%%%%%", Name, false);
  std::string Temporary = Target.parent_path() / Name.c_str();
  int Descriptor = -1;
  if (auto Cause =
          fs::openFileForWrite(Temporary, Descriptor, fs::CD_CreateNew))
    return createFileError(Path, Cause);
  sys::RemoveFileOnSignal(Temporary);
  scope_exit CleanUp([&] {
    ::unlink(Temporary.c_str());
    sys::DontRemoveFileOnSignal(Temporary);
  });

  raw_fd_ostream Out(Descriptor, /*shouldClose=*/true);
  if (fs::exists(Old))
    if (auto Cause = fs::setPermissions(Descriptor, Old.permissions()))
      return createFileError(Path, Cause);
  if (Error Failed = writeAndFlush(Out, Path, Write))
    return Failed;
  // Without this sync, a power cut could lose both the old contents and the
  // new.
  if (fs::exists(Old) && ::fdatasync(Descriptor) != 0)
    return createFileError(Path, errnoAsErrorCode());
  // Network file systems may report a full disk only when the file is closed.
  Out.close();
  std::error_code Cause = Out.error();
  Out.clear_error();
  if (!Cause)
    Cause = fs::rename(Temporary, Target.native());
  return Cause ? createFileError(Path, Cause) : Error::success();
}

static bool isStream(StringRef Path) {
  return Path == "-" || Path == "/dev/stdout" || Path == "/dev/stderr" ||
         Path.starts_with("/dev/fd/") || Path.starts_with("/proc/self/fd/") ||
         (fs::exists(Path) && !fs::is_regular_file(Path));
}

Error writeOutput(StringRef Path, Writer Write) {
  if (Path == "-" || Path == "/dev/stdout")
    return writeAndFlush(outs(), "standard output", Write);

  fs::file_status Old;
  std::error_code Cause = fs::status(Path, Old);
  if (Cause && Cause != std::errc::no_such_file_or_directory)
    return createFileError(Path, Cause);
  return isStream(Path) ? writeInPlace(Path, Write) : replace(Path, Old, Write);
}

Error copyToOutput(StringRef From, StringRef Path) {
  auto Bytes = MemoryBuffer::getFile(From);
  if (!Bytes)
    return createFileError(From, Bytes.getError());
  return writeOutput(Path, [&](raw_ostream &Out) {
    Out << (*Bytes)->getBuffer();
    return Error::success();
  });
}

std::string fileReplacedBy(StringRef Path) {
  // followLinks would never return from a loop of links. Writing to one fails
  // anyway.
  fs::file_status Old;
  if (isStream(Path) ||
      fs::status(Path, Old) == std::errc::too_many_symbolic_link_levels)
    return "";
  return followLinks(Path.str());
}

bool isUnfinishedOutput(StringRef Path) {
  return sys::path::filename(Path).starts_with(TemporaryPrefix);
}

} // namespace hotweave
