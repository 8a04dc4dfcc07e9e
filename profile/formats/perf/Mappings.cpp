#include "profile/formats/perf/Mappings.h"
#include "profile/formats/perf/AddressInput.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace hotweave {

uint64_t AddressSpace::translate(uint64_t Address) const {
  for (const Range &Next : Ranges)
    if (Address >= Next.Start && Address < Next.End)
      return Address - Next.Start + Next.LinkStart;
  return AddressProfile::Outside;
}

void AddressSpace::map(uint64_t Start, uint64_t End, uint64_t LinkStart) {
  unmap(Start, End);
  Ranges.push_back({Start, End, LinkStart});
}

void AddressSpace::unmap(uint64_t Start, uint64_t End) {
  std::vector<Range> Kept;
  for (const Range &Old : Ranges) {
    if (Old.Start < Start)
      Kept.push_back({Old.Start, std::min(Old.End, Start), Old.LinkStart});
    uint64_t Resume = std::max(Old.Start, End);
    if (Resume < Old.End)
      Kept.push_back({Resume, Old.End, Old.LinkStart + (Resume - Old.Start)});
  }
  Ranges = std::move(Kept);
}

Mappings::Mappings(const Binary *File, ArrayRef<std::string> RecordedPaths)
    : File(File), RecordedPaths(RecordedPaths) {
  if (File && !File->isPositionIndependent())
    Latest.map(0, AddressProfile::Outside, 0);
}

AddressSpace &Mappings::spaceOf(uint64_t Process) {
  Owners[Process] = Process;
  return Spaces[Process];
}

bool Mappings::isOurs(const MmapEvent &Event) const {
  if (!File || !Event.IsExecutable)
    return false;
  if (!RecordedPaths.empty())
    return is_contained(RecordedPaths, Event.Path);
  if (!Event.BuildId.empty() && !File->buildId().empty())
    return hasBuildId(*File, Event.BuildId);
  StringRef Path = Event.Path;
  Path.consume_back(" (deleted)");
  return sys::path::filename(Path) == sys::path::filename(File->path());
}

void Mappings::mmap(const MmapEvent &Event) {
  SawAny = true;
  uint64_t End = SaturatingAdd(Event.Start, Event.Size);
  AddressSpace &Space = spaceOf(Event.Process);
  if (!isOurs(Event))
    return Space.unmap(Event.Start, End);
  // Segments can share a page of the file, so only executable ones count.
  for (const Segment &Part : File->segments()) {
    if (!Part.IsExecutable || Event.FileOffset >= Part.FileOffset + Part.Size ||
        SaturatingAdd(Event.FileOffset, Event.Size) <= Part.FileOffset)
      continue;
    Space.map(Event.Start, End,
              Event.FileOffset + Part.Address - Part.FileOffset);
    Latest = Space;
    SawOurs = true;
    return;
  }
}

void Mappings::fork(uint64_t Parent, uint64_t Process, uint64_t Thread) {
  if (Parent != Process && knows(Parent)) {
    AddressSpace Inherited = of(Parent);
    spaceOf(Process) = std::move(Inherited);
  }
  if (Spaces.count(Process))
    Owners[Thread] = Process;
}

void Mappings::exec(uint64_t Process) {
  // Without mmap events nothing would ever fill the space again.
  if (SawAny)
    spaceOf(Process) = {};
}

const AddressSpace &Mappings::of(std::optional<uint64_t> Task) const {
  auto Owner = Task ? Owners.find(*Task) : Owners.end();
  return Owner == Owners.end() ? Latest : Spaces.at(Owner->second);
}

std::optional<std::string> Mappings::whyUnmapped() const {
  if (SawOurs)
    return std::nullopt;
  if (SawAny)
    return ("no recorded process mapped '" + File->path() + "'").str();
  if (File->isPositionIndependent())
    return ("'" + File->path() +
            "' is position-independent, so the text needs mmap events: give "
            "perf script --show-mmap-events --show-task-events")
        .str();
  return std::nullopt;
}

} // namespace hotweave
