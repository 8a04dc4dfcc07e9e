#include "profile/formats/perf/Mappings.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace hotweave {

static constexpr uint64_t HugePageSize = 2 << 20;

bool isAnonymousMemory(StringRef Path) {
  for (StringRef Prefix : {"//anon", "[anon", "/anon_hugepage", "/dev/zero",
                           "/dev/hugepages/", "/memfd:"})
    if (Path.starts_with(Prefix))
      return true;
  return Path.empty() || Path.contains("/libhugetlbfs.tmp.");
}

FilePlace AddressSpace::locate(uint64_t Address) const {
  auto Found = partition_point(
      Ranges, [&](const Range &Next) { return Next.End <= Address; });
  if (Found == Ranges.end() || Address < Found->Start)
    return {};
  return {Found->First.File, Found->First.Offset + (Address - Found->Start)};
}

void AddressSpace::map(uint64_t Start, uint64_t End, FilePlace First) {
  if (Start >= End)
    return;
  std::vector<Range> Sorted;
  for (const Range &Old : Ranges)
    if (Old.Start < Start)
      Sorted.push_back({Old.Start, std::min(Old.End, Start), Old.First});
  if (First.File)
    Sorted.push_back({Start, End, First});
  for (const Range &Old : Ranges)
    if (uint64_t Resume = std::max(Old.Start, End); Resume < Old.End)
      Sorted.push_back({Resume, Old.End, locate(Resume)});
  Ranges = std::move(Sorted);
}

/// perf does not report munmap, so this could also be new code where a closed
/// library was. A copy covers the code's start or begins a huge page, and stays
/// within the huge pages that hold the code.
bool AddressSpace::isCopyOfCode(uint64_t Start, uint64_t End) const {
  return any_of(Ranges, [&](const Range &Code) {
    bool Overlaps = Start < Code.End && Code.Start < End;
    bool StartsWell = Start <= Code.Start || Start % HugePageSize == 0;
    return Overlaps && StartsWell &&
           Start >= alignDown(Code.Start, HugePageSize) &&
           End <= alignTo(Code.End, HugePageSize) &&
           !StringRef(Code.First.File->Path).starts_with("[");
  });
}

AddressSpace &Mappings::spaceOf(uint64_t Process) {
  Owners[Process] = Process;
  return Spaces[Process];
}

void Mappings::mmap(const MmapEvent &Event) {
  SawMmap = true;
  uint64_t End = SaturatingAdd(Event.Start, Event.Size);
  AddressSpace &Space = spaceOf(Event.Process);
  if (isAnonymousMemory(Event.Path) && Space.isCopyOfCode(Event.Start, End))
    return;
  RecordedFile *File = Event.IsExecutable ? Find(Event) : nullptr;
  Space.map(Event.Start, End, {File, Event.FileOffset});
  if (File)
    Fallback = Space;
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
  if (SawMmap)
    spaceOf(Process) = {};
}

const AddressSpace &Mappings::of(std::optional<uint64_t> Task) const {
  auto Owner = Task ? Owners.find(*Task) : Owners.end();
  return Owner == Owners.end() ? Fallback : Spaces.at(Owner->second);
}

} // namespace hotweave
