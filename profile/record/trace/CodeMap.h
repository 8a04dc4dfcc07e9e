// Where a running process has the code that is being traced, and how to read
// its memory for the simulator.

#ifndef HOTWEAVE_PROFILE_RECORD_TRACE_CODEMAP_H
#define HOTWEAVE_PROFILE_RECORD_TRACE_CODEMAP_H

#include "profile/record/process/FileCatalog.h"
#include "profile/record/trace/simulator/Processor.h"

namespace hotweave {

struct CodeMap : std::enable_shared_from_this<CodeMap> {
  /// Empty outside the code of every file.
  CodeRegion regionAt(uint64_t Address) const;
  bool isTraced(uint64_t Address) const;
  /// Whether the process may have loaded or unloaded code since the map was
  /// read. This takes a tenth of the time that reading it again does.
  bool mayBeOutdated(pid_t Thread) const;
  /// A MemoryImage::PageSource for one of the process's threads.
  MemoryImage::Content fetchPage(pid_t Thread, uint64_t Address,
                                 uint8_t *To) const;

  /// Of the named binaries, or of every file if none is named.
  std::vector<CodeRegion> Ranges;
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

  Clock::time_point ReadAt;
  /// What mayBeOutdated() compares.
  std::string Sizes;
};

/// Zero if it cannot be found, as with a C library other than glibc.
uint64_t findThreadPointer(pid_t Thread, MemoryImage &Memory);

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
