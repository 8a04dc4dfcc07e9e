// A temporary folder that is deleted, with its contents, by its destructor.

#ifndef HOTWEAVE_PROFILE_SUPPORT_SCRATCHFOLDER_H
#define HOTWEAVE_PROFILE_SUPPORT_SCRATCHFOLDER_H

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"

namespace hotweave {

class ScratchFolder {
public:
  ScratchFolder() = default;
  ScratchFolder(const ScratchFolder &) = delete;
  ~ScratchFolder() {
    if (!Path.empty())
      llvm::consumeError(
          llvm::errorCodeToError(llvm::sys::fs::remove_directories(Path)));
  }

  /// A relative \p Prefix lies in the system's temporary folder.
  llvm::Error create(const llvm::Twine &Prefix, llvm::sys::fs::perms Access) {
    llvm::SmallString<128> Made;
    std::error_code Cause = llvm::sys::fs::createUniqueDirectory(Prefix, Made);
    if (!Cause) {
      Path = Made.str();
      Cause = llvm::sys::fs::setPermissions(Path, Access);
    }
    return Cause ? llvm::createFileError(Made, Cause) : llvm::Error::success();
  }

  const std::string &path() const { return Path; }

private:
  std::string Path;
};

} // namespace hotweave

#endif
