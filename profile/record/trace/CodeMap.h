// Where a running process has the code that is being traced, and how to read
// its memory for the simulator.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_CODEMAP_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_CODEMAP_H

#include "profile/record/process/FileCatalog.h"
#include "profile/record/trace/simulator/MemoryImage.h"

namespace hotweave {

struct CodeRange : LoadedCode {
  /// A named binary's code, which saves fetching it; else empty.
  llvm::ArrayRef<uint8_t> Bytes;

  uint64_t toLinkTime(uint64_t Address) const {
    return Address - Start + LinkStart;
  }
  /// Null unless Bytes has \p Length bytes from \p Address on.
  const uint8_t *codeAt(uint64_t Address, size_t Length) const {
    uint64_t Offset = Address - Start;
    bool IsHeld = Offset < Bytes.size() && Length <= Bytes.size() - Offset;
    return IsHeld ? &Bytes[Offset] : nullptr;
  }
};

struct CodeMap : std::enable_shared_from_this<CodeMap> {
  /// Null outside the traced code.
  const CodeRange *rangeAt(uint64_t Address) const;
  /// A MemoryImage::PageSource for one of the process's threads.
  MemoryImage::Content fetchPage(pid_t Thread, uint64_t Address,
                                 uint8_t *To) const;
  /// Zero if it cannot be found, as with a C library other than glibc.
  uint64_t findThreadPointer(pid_t Thread) const;

  /// Of the named binaries, or of every file if none is named.
  std::vector<CodeRange> Ranges;
  /// Of every file, the executable first.
  std::vector<LoadedCode> Loaded;

  /// Present if there are any Ranges.
  std::optional<ProcessMemory> Memory;
  /// The text of /proc/PID/maps, into which FileMappings points.
  std::string Text;
  /// The mappings of files that hold code.
  std::vector<MemoryMapping> FileMappings;
  /// The kernel's clock pages. No other process may read them, so the
  /// recorder's own stand in.
  uint64_t ClockStart = 0, ClockEnd = 0, OwnClockStart = 0;
};

class CodeMapReader {
public:
  explicit CodeMapReader(BinaryList Files);

  /// The map has no ranges if the thread has gone, may not be read or runs none
  /// of the binaries.
  std::shared_ptr<const CodeMap> read(pid_t Thread);

  FileCatalog Catalog;
  /// Whether the memory of some process was closed to the recorder.
  bool WasRefused = false;

private:
  uint64_t OwnClockStart = 0;
};

} // namespace hotweave

#endif
