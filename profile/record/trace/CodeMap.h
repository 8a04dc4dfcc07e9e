// Where a running process has the recorded binaries' code.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_CODEMAP_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_CODEMAP_H

#include "profile/record/Recording.h"
#include "profile/record/trace/MemoryImage.h"
#include "llvm/ADT/StringMap.h"

namespace hotweave {

struct CodeRange {
  uint64_t Start = 0, LinkStart = 0;
  llvm::ArrayRef<uint8_t> Bytes;
  /// Its place in the list of binaries.
  size_t File = 0;

  bool contains(uint64_t Address) const {
    return Address - Start < Bytes.size();
  }
  uint64_t toLinkTime(uint64_t Address) const {
    return Address - Start + LinkStart;
  }
};

struct CodeMap {
  std::vector<CodeRange> Ranges;
  MemoryImage::ClockPages Clock;
};

/// Knows a binary by its code, so that a stripped, renamed or deleted copy
/// counts and a namesake does not.
class CodeMapReader {
public:
  explicit CodeMapReader(BinaryList Files);

  /// Has no ranges if the thread has gone or runs none of the binaries.
  CodeMap read(pid_t Thread);

private:
  struct Mapping;
  static std::vector<Mapping> parse(llvm::StringRef Maps);
  std::optional<CodeRange> identify(pid_t Thread, const Mapping &Mapped);

  BinaryList Files;
  uint64_t OwnClockPages = 0;
  /// By a mapping's offset, device, inode, path and size: the binary it held.
  llvm::StringMap<size_t> Identified;
};

} // namespace hotweave

#endif
