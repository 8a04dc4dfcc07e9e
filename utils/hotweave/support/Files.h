// The operations on paths and files that every part of the command needs.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_SUPPORT_FILES_H
#define HOTWEAVE_UTILS_HOTWEAVE_SUPPORT_FILES_H

#include "profile/support/Subprocess.h"

namespace hotweave {

/// Success if \p Cause is none, and otherwise an error that names \p Path.
llvm::Error errorAt(llvm::StringRef Path, std::error_code Cause);

/// \p Path as seen from the working folder. Symbolic links stay as they are.
std::string absolutePath(const llvm::Twine &Path);
/// \p Path as seen from the absolute \p Directory. Symbolic links among its
/// folders are resolved.
std::string resolvePath(llvm::StringRef Directory, llvm::StringRef Path);
bool isInside(llvm::StringRef Folder, llvm::StringRef Path);
/// The rest of \p Path if it is inside \p Folder, and otherwise all of it.
llvm::StringRef relativeTo(llvm::StringRef Folder, llvm::StringRef Path);
/// The working folder, with its symbolic links resolved.
llvm::Expected<std::string> workingDirectory();
/// A hidden name in the folder of \p Path, which is the same on every run, so
/// that a later run clears what a killed one has left.
std::string hiddenNameBeside(llvm::StringRef Path, llvm::StringRef Purpose);

/// The file's size and modification time; empty if it is missing.
std::string stampOf(const std::string &Path);
/// XXH3-64 of the file's contents, in hexadecimal, as the plugin computes it.
llvm::Expected<std::string> digestOfFile(const std::string &Path);

llvm::Error makeFolder(const std::string &Path);
/// Leaves \p Path as a folder with nothing in it.
llvm::Error emptyFolder(const std::string &Path);
/// A missing file is no error.
llvm::Error removeFile(const std::string &Path);
/// Replaces \p Path atomically.
llvm::Error writeFile(llvm::StringRef Path, llvm::StringRef Contents);
/// Replaces \p To atomically by a copy of a program, with its permissions.
llvm::Error copyProgram(const std::string &From, const std::string &To);

/// The files and symbolic links under \p Folder, sorted, without git's and
/// Hotweave's own.
Words filesUnder(const std::string &Folder);
/// Whether \p Path was written, renamed or linked to since \p Marker was.
bool changedSince(const std::string &Path, const std::string &Marker);
/// Waits until all \p Paths are a second old. `cmake --install` and rsync take
/// files whose times are closer for the same, and would keep their copy of one
/// that is replaced sooner.
void waitBeforeReplacing(const Words &Paths);

/// The value of an environment variable; empty if it is not set.
std::string variable(llvm::StringRef Name);
void setVariable(const char *Name, const std::string &Value);

} // namespace hotweave

#endif
