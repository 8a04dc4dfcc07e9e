// Where each process of a perf recording has one binary's code mapped.

#ifndef HOTWEAVE_PROFILE_FORMATS_PERF_MAPPINGS_H
#define HOTWEAVE_PROFILE_FORMATS_PERF_MAPPINGS_H

#include "profile/binary/Binary.h"
#include <optional>
#include <unordered_map>
#include <vector>

namespace hotweave {

struct MmapEvent {
  uint64_t Process = 0;
  uint64_t Start = 0, Size = 0, FileOffset = 0;
  bool IsExecutable = false;
  llvm::StringRef BuildId, Path;
};

/// One process's view of the binary.
class AddressSpace {
public:
  /// The link-time address, or AddressProfile::Outside.
  uint64_t translate(uint64_t Address) const;
  void map(uint64_t Start, uint64_t End, uint64_t LinkStart);
  void unmap(uint64_t Start, uint64_t End);

private:
  struct Range {
    uint64_t Start, End, LinkStart;
  };
  std::vector<Range> Ranges;
};

class Mappings {
public:
  /// \p File may be null; \p RecordedPaths are as for readPerfScript.
  Mappings(const Binary *File, llvm::ArrayRef<std::string> RecordedPaths);

  void mmap(const MmapEvent &Event);
  void fork(uint64_t Parent, uint64_t Process, uint64_t Thread);
  void exec(uint64_t Process);

  bool knows(uint64_t Task) const { return Owners.count(Task) != 0; }
  /// A task that no event has named gets the binary's latest mapping, as when
  /// the text has no fork events or no process IDs.
  const AddressSpace &of(std::optional<uint64_t> Task) const;
  /// Why no address could be placed, if that is so.
  std::optional<std::string> whyUnmapped() const;

private:
  AddressSpace &spaceOf(uint64_t Process);
  bool isOurs(const MmapEvent &Event) const;

  const Binary *File;
  llvm::ArrayRef<std::string> RecordedPaths;
  std::unordered_map<uint64_t, AddressSpace> Spaces;
  /// Each thread's process.
  std::unordered_map<uint64_t, uint64_t> Owners;
  AddressSpace Latest;
  bool SawAny = false, SawOurs = false;
};

} // namespace hotweave

#endif
