// Where a running process has the code that is being traced.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_CODEMAP_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_CODEMAP_H

#include "profile/record/FileCatalog.h"
#include "profile/record/trace/MemoryImage.h"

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
  /// False if the process has other code at \p Address than when its map was
  /// read, as after an exec.
  bool isLoadedIn(MemoryImage &Memory, uint64_t Address) const;
};

struct CodeMap {
  /// Of the named binaries, or of every file if none is named.
  std::vector<CodeRange> Ranges;
  /// Of every file, the executable first.
  std::vector<LoadedCode> Loaded;
  MemoryImage::ClockPages Clock;
};

class CodeMapReader {
public:
  explicit CodeMapReader(BinaryList Files);

  /// Has no ranges if the thread has gone or runs none of the binaries.
  CodeMap read(pid_t Thread);

  FileCatalog Catalog;

private:
  uint64_t OwnClockPages = 0;
};

} // namespace hotweave

#endif
