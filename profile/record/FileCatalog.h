// The executables and libraries of the recorded processes.
//
// They are identified from the processes' own memory: /proc/PID/maps says where
// each ELF header is, and the header says where the code is. No file is opened,
// so it does not matter that one lies in a container, has been deleted or
// replaced, or has had its code copied onto huge pages.

#ifndef HOTWEAVE_PROFILE_RECORD_FILECATALOG_H
#define HOTWEAVE_PROFILE_RECORD_FILECATALOG_H

#include "profile/record/LoadedElf.h"
#include "profile/record/Recording.h"
#include "llvm/ADT/StringMap.h"

namespace hotweave {

/// A line of /proc/PID/maps.
struct MemoryMapping {
  uint64_t Start = 0, End = 0, FileOffset = 0;
  bool IsReadable = false, IsExecutable = false;
  llvm::StringRef Device, Inode, Path;
};

std::vector<MemoryMapping> parseMaps(llvm::StringRef Text);

/// A stretch of one file's code in a process.
struct LoadedCode {
  uint64_t Start = 0, Size = 0, LinkStart = 0, FileOffset = 0;
  /// Its place in the catalog.
  size_t File = 0;
  /// The file's ELF header, and where the process has it.
  llvm::ELF::Elf64_Ehdr Header = {};
  uint64_t HeaderStart = 0;

  bool contains(uint64_t Address) const { return Address - Start < Size; }
};

class FileCatalog {
public:
  /// The \p Named binaries take the first places. They are known by their code,
  /// so that a stripped or renamed copy counts and a namesake does not.
  explicit FileCatalog(BinaryList Named);

  /// By address, so that the executable's code comes first.
  std::vector<LoadedCode> findCode(pid_t Thread,
                                   llvm::ArrayRef<MemoryMapping> Maps);
  /// The place of \p Image, which is added if it is new.
  size_t placeOf(const LoadedElf &Image, llvm::StringRef Path);
  /// The same for a file that cannot be read, or code of no file.
  size_t placeOf(llvm::StringRef BuildId, uint64_t CodeHash,
                 llvm::StringRef Path);
  /// Whether findCode has ever found the file.
  bool wasLoaded(size_t Place) const;

  BinaryList Named;
  UnboundProfile Recorded;
  /// The errno with which a process's memory could not be read, if any.
  int Refusal = 0;

private:
  struct KnownImage {
    LoadedElf Image;
    std::optional<size_t> File;
  };
  /// In these the image starts at the first of \p Maps.
  KnownImage *imageAt(pid_t Thread, llvm::ArrayRef<MemoryMapping> Maps,
                      bool Recheck);
  std::optional<size_t> identify(pid_t Thread,
                                 llvm::ArrayRef<MemoryMapping> Maps);

  /// By a header's address, device and inode. Forked processes share these.
  llvm::StringMap<KnownImage> ByAddress;
  /// By device, inode, header and build ID: spares reading the code again.
  llvm::StringMap<size_t> ByHeader;
  /// By build ID, hash and path.
  llvm::StringMap<size_t> ByIdentity;
};

} // namespace hotweave

#endif
