// Reads another process's memory without causing it a page fault.
//
// A fault would change the process: it maps a page, or sends an event to the
// process's own userfaultfd handler and waits for the answer. So each page is
// first looked up in /proc/PID/pagemap. It is then read through /proc/PID/mem,
// which fails where process_vm_readv would wait for that handler, should the
// page vanish in between.

#ifndef HOTWEAVE_PROFILE_RECORD_PROCESS_PROCESSMEMORY_H
#define HOTWEAVE_PROFILE_RECORD_PROCESS_PROCESSMEMORY_H

#include "profile/record/process/Descriptor.h"
#include <optional>
#include <vector>

namespace hotweave {

/// A line of /proc/PID/maps.
struct MemoryMapping {
  uint64_t Start = 0, End = 0, FileOffset = 0;
  bool IsReadable = false, IsExecutable = false;
  llvm::StringRef Device, Inode, Path;
};

std::vector<MemoryMapping> parseMaps(llvm::StringRef Text);

/// Opens the very file that \p Thread has mapped, even one in a container. It
/// may fail for a file that has been deleted or replaced.
Descriptor openMappedFile(pid_t Thread, const MemoryMapping &Mapped);

class ProcessMemory {
public:
  enum Residence {
    Resident,
    /// The process has not touched the page, or the kernel has dropped it. In a
    /// mapping of a file, its content is then the file's.
    Absent,
    SwappedOut,
    /// The address is not a user's, or the process has ended or executed
    /// another program.
    Invalid,
  };

  /// Sets errno if it fails.
  static std::optional<ProcessMemory> open(pid_t Thread);

  /// Reads within one page, and only if that is resident.
  Residence readInPage(uint64_t Address, void *To, size_t Size) const;
  /// Whether all the bytes were resident.
  bool read(uint64_t Address, void *To, size_t Size) const;

private:
  Descriptor PageMap, Bytes;
};

} // namespace hotweave

#endif
