// The executables and libraries of the recorded processes.
//
// /proc/PID/maps says where each ELF header is, and the header says where the
// code is. So it does not matter that a program has copied its code onto huge
// pages. Headers and code are read from the mapped file, or from the process's
// resident memory where the file has been deleted or replaced.

#ifndef HOTWEAVE_PROFILE_RECORD_PROCESS_FILECATALOG_H
#define HOTWEAVE_PROFILE_RECORD_PROCESS_FILECATALOG_H

#include "profile/record/Recording.h"
#include "profile/record/process/LoadedElf.h"
#include "llvm/ADT/StringMap.h"

namespace hotweave {

/// A running process, as the catalog needs it.
struct MappedProcess {
  pid_t Thread;
  const ProcessMemory &Memory;
  llvm::ArrayRef<MemoryMapping> Maps;
};

/// A stretch of one file's code in a process.
struct LoadedCode {
  uint64_t Start = 0, Size = 0, LinkStart = 0, FileOffset = 0;
  /// Its place in the catalog.
  size_t File = 0;

  bool contains(uint64_t Address) const { return Address - Start < Size; }
};

class FileCatalog {
public:
  /// The \p Named binaries take the first places. They are known by their code,
  /// so that a stripped or renamed copy counts and a namesake does not.
  explicit FileCatalog(BinaryList Named);

  /// Sorted by address, so that the executable's code comes first.
  std::vector<LoadedCode> findCode(MappedProcess Process);
  /// The place of \p Image, which is added if it is new.
  size_t placeOf(const LoadedElf &Image, llvm::StringRef Path);
  /// The same for a file that cannot be read, or code of no file.
  size_t placeOf(llvm::StringRef BuildId, uint64_t CodeHash,
                 llvm::StringRef Path);
  /// Whether findCode has ever found the file.
  bool wasLoaded(size_t Place) const;

  BinaryList Named;
  UnboundProfile Recorded;

private:
  struct KnownImage {
    ElfLayout Layout;
    std::optional<size_t> File;
  };
  /// These two take the image that starts at the first of the process's Maps.
  KnownImage *imageAt(const MappedProcess &Process, bool Recheck);
  std::optional<size_t> identify(const MappedProcess &Process);

  /// Caches. The first is keyed by an ELF header's address, device and inode,
  /// which
  /// forked processes share.
  llvm::StringMap<KnownImage> ByAddress;
  /// Places by device, inode, header and build ID, so that code is read only
  /// once.
  llvm::StringMap<size_t> ByHeader;
  /// Places by build ID, hash and path.
  llvm::StringMap<size_t> ByIdentity;
};

} // namespace hotweave

#endif
