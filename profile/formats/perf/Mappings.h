// Which file each process of a perf recording has mapped where.

#ifndef HOTWEAVE_PROFILE_FORMATS_PERF_MAPPINGS_H
#define HOTWEAVE_PROFILE_FORMATS_PERF_MAPPINGS_H

#include "profile/binary/RecordedFiles.h"
#include <optional>
#include <unordered_map>
#include <vector>

namespace hotweave {

struct MmapEvent {
  uint64_t Process = 0;
  uint64_t Start = 0, Size = 0, FileOffset = 0;
  bool IsExecutable = false;
  /// An event has either a build ID, or a device and inode.
  llvm::StringRef BuildId, Inode, Path;
};

/// Whether a mapping of this name is memory that its process filled itself.
bool isAnonymousMemory(llvm::StringRef Path);

struct FilePlace {
  /// Null outside the files that are counted.
  RecordedFile *File = nullptr;
  uint64_t Offset = 0;

  /// The offset if this place lies in \p Viewpoint, and otherwise Outside.
  uint64_t seenFrom(const RecordedFile *Viewpoint) const {
    return File == Viewpoint ? Offset : AddressProfile::Outside;
  }
};

class AddressSpace {
public:
  FilePlace locate(uint64_t Address) const;
  /// The file at the lowest address, which is the process's executable.
  RecordedFile *firstFile() const {
    return Ranges.empty() ? nullptr : Ranges.front().First.File;
  }
  /// Replaces what was there.
  void map(uint64_t Start, uint64_t End, FilePlace First);
  /// Whether anonymous memory here would be a copy of a file's code, as
  /// programs make to get it onto huge pages.
  bool isCopyOfCode(uint64_t Start, uint64_t End) const;

private:
  struct Range {
    uint64_t Start, End;
    FilePlace First;
  };
  std::vector<Range> Ranges;
};

class Mappings {
public:
  /// Gives the file behind an executable mapping, or null to leave it out.
  using FileFinder = std::function<RecordedFile *(const MmapEvent &)>;

  explicit Mappings(FileFinder Find) : Find(std::move(Find)) {}

  void mmap(const MmapEvent &Event);
  void fork(uint64_t Parent, uint64_t Process, uint64_t Thread);
  void exec(uint64_t Process);

  bool sawMmap() const { return SawMmap; }
  bool knows(uint64_t Task) const { return Owners.count(Task) != 0; }
  const AddressSpace &of(std::optional<uint64_t> Task) const;
  AddressSpace &spaceOf(uint64_t Process);

  /// For a task that no event has named, as when the text has no fork events or
  /// no process IDs: the space of the last process to map a counted file.
  AddressSpace Fallback;
  /// If set, it is told where each sample in a counted file fell.
  std::function<void(const AddressSpace &, FilePlace)> NoteSample;

private:
  FileFinder Find;
  std::unordered_map<uint64_t, AddressSpace> Spaces;
  /// Each thread's process.
  std::unordered_map<uint64_t, uint64_t> Owners;
  bool SawMmap = false;
};

} // namespace hotweave

#endif
