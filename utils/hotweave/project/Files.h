// How the processes of one build leave notes for each other, and tell that a
// file is still what it was.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_FILES_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_FILES_H

#include "profile/support/Subprocess.h"
#include "llvm/ADT/ArrayRef.h"
#include <map>

namespace hotweave {

/// Named lists of strings, stored as `name=value` and a zero byte for each.
/// Paths and arguments need not be UTF-8, which rules out JSON.
class Fields {
public:
  static llvm::Expected<Fields> read(const std::string &Path);
  llvm::Error write(const std::string &Path) const;

  Words &operator[](const std::string &Name) { return Values[Name]; }
  Words all(const std::string &Name) const;
  /// The first value, or an empty string.
  std::string one(const std::string &Name) const;

private:
  std::map<std::string, Words> Values;
};

/// The file's size and time; empty if it is missing.
std::string stampOf(const std::string &Path);

/// A name for these bytes.
std::string digestOf(llvm::StringRef Bytes);
llvm::Expected<std::string> digestOfFile(const std::string &Path);

/// \p Path as seen from \p Directory, which is absolute.
std::string resolvePath(llvm::StringRef Directory, llvm::StringRef Path);
bool isInside(llvm::StringRef Folder, llvm::StringRef Path);
/// The rest of \p Path if it is inside \p Folder, and else all of it.
llvm::StringRef relativeTo(llvm::StringRef Folder, llvm::StringRef Path);
/// With no symbolic link in it.
llvm::Expected<std::string> workingDirectory();

llvm::Error makeFolder(const std::string &Path);
/// Leaves \p Path as a folder with nothing in it.
llvm::Error emptyFolder(const std::string &Path);
llvm::Error removeFile(const std::string &Path);
/// Makes a copy with the same stamp; if \p MayShare, by a hard link if it can.
llvm::Error keepFile(const std::string &From, const std::string &To,
                     bool MayShare);

/// The regular files under \p Folder, sorted, but for git's and our own.
Words filesUnder(const std::string &Folder);
/// Whether \p Path was written, renamed or linked to since \p Marker was.
bool changedSince(const std::string &Path, const std::string &Marker);

} // namespace hotweave

#endif
