// An executable and the shared libraries that it loads as it starts, read
// without running anything.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_TUNE_LOADEDFILES_H
#define HOTWEAVE_UTILS_HOTWEAVE_TUNE_LOADEDFILES_H

#include "profile/support/Subprocess.h"
#include "llvm/ADT/StringSet.h"

namespace hotweave {

struct LoadedFile {
  static llvm::Expected<LoadedFile> read(const std::string &Path);

  /// The C library or the dynamic loader.
  bool isCLibrary() const;
  /// libstdc++, libc++ or libc++abi.
  bool isCxxLibrary() const;
  bool importsOperatorNew() const;

  std::string Path;
  /// Its soname, or else its file's name.
  std::string Name;
  /// The names of the libraries that it needs, and its own folders for them.
  Words Needed, RunPath;
  llvm::StringSet<> Imports, Exports;
  uint16_t Machine = 0;
  bool IsExecutable = false;
  /// The size of its largest segment of code.
  uint64_t CodeBytes = 0;
};

/// The mangled names of the replaceable forms of `operator new`.
llvm::ArrayRef<llvm::StringLiteral> formsOfOperatorNew();

struct LoadedFiles {
  /// \p Folders are those in which its link looks for libraries.
  static llvm::Expected<LoadedFiles> read(const std::string &Path,
                                          const Words &Folders);

  const LoadedFile &program() const { return Files.front(); }
  llvm::ArrayRef<LoadedFile> libraries() const {
    return llvm::ArrayRef(Files).drop_front();
  }
  /// These give the first such file in the loader's order, or null.
  const LoadedFile *exporterOf(llvm::StringRef Symbol) const;
  const LoadedFile *cxxLibrary() const;
  /// The same, among the files other than the C library.
  const LoadedFile *importerOf(llvm::StringRef Symbol) const;

  /// A library that the link could use, whether or not the program does.
  std::optional<LoadedFile> findInstalled(llvm::StringRef FileName) const;

  /// Breadth first, which is the order in which the loader looks for a symbol.
  std::vector<LoadedFile> Files;
  /// What the program defines, exported or not.
  llvm::StringSet<> Defined;
  Words Folders;
  /// The name of a needed library that was not found, if there is one.
  std::string Missing;
};

} // namespace hotweave

#endif
