#include "profile/record/trace/CodeMap.h"
#include "profile/record/process/ProcessTree.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include <sys/syscall.h>

using namespace llvm;

namespace hotweave {

static constexpr ssize_t PageSize = MemoryImage::PageSize;
/// Linux maps nothing below this, so an access there is a null pointer's.
static constexpr uint64_t LowestAddress = 64 << 10;

static CodeRegion regionOf(const LoadedCode &Code,
                           ArrayRef<uint8_t> Bytes = {}) {
  return {Code.Start, Code.Size, Code.File, Code.LinkStart, Bytes};
}

CodeRegion CodeMap::regionAt(uint64_t Address) const {
  auto HasIt = [&](const auto &Next) { return Next.contains(Address); };
  if (auto Traced = find_if(Ranges, HasIt); Traced != Ranges.end())
    return *Traced;
  auto Other = find_if(Loaded, HasIt);
  return Other == Loaded.end() ? CodeRegion() : regionOf(*Other);
}

bool CodeMap::isTraced(uint64_t Address) const {
  return any_of(Ranges,
                [&](const CodeRegion &Next) { return Next.contains(Address); });
}

/// The sizes of the whole address space and of the executable's code.
static std::string sizesOf(pid_t Thread) {
  std::string Text = readProcFile(Thread, "statm");
  SmallVector<StringRef, 8> Fields;
  SplitString(Text, Fields);
  return Fields.size() > 3 ? (Fields[0] + " " + Fields[3]).str() : "";
}

/// The age catches a library that was replaced by another of the same size. A
/// long map, as with a stack for each of many threads, is read less often.
bool CodeMap::mayBeOutdated(pid_t Thread) const {
  constexpr double BytesForEachSecond = 10000;
  Seconds TrustedFor(std::max(Text.size() / BytesForEachSecond, 1.0));
  return Clock::now() - ReadAt > TrustedFor || sizesOf(Thread) != Sizes;
}

/// Copies through a pipe, since touching a clock page that is not in use would
/// raise SIGBUS.
static bool copyOwnPage(uint64_t Address, uint8_t *To) {
  int Ends[2];
  if (pipe(Ends) != 0)
    return false;
  Descriptor Out(Ends[0]), In(Ends[1]);
  return write(In.get(), reinterpret_cast<void *>(Address), PageSize) ==
             PageSize &&
         read(Out.get(), To, PageSize) == PageSize;
}

static bool readFromFile(pid_t Thread, ArrayRef<MemoryMapping> Maps,
                         uint64_t Address, uint8_t *To) {
  const MemoryMapping *Found = partition_point(
      Maps, [&](const MemoryMapping &Next) { return Next.End <= Address; });
  return Found != Maps.end() && Found->Start <= Address &&
         openMappedFile(Thread, *Found)
             .readAt(Address - Found->Start + Found->FileOffset, To, PageSize);
}

MemoryImage::Content CodeMap::fetchPage(pid_t Thread, uint64_t Address,
                                        uint8_t *To) const {
  if (Address < LowestAddress)
    return MemoryImage::Unavailable;
  if (Address >= ClockStart && Address < ClockEnd)
    return copyOwnPage(Address - ClockStart + OwnClockStart, To)
               ? MemoryImage::Known
               : MemoryImage::Unknown;
  switch (Memory->readInPage(Address, To, PageSize)) {
  case ProcessMemory::Resident:
    return MemoryImage::Known;
  case ProcessMemory::Absent:
    // A young process has yet to touch most of its code and constants.
    return readFromFile(Thread, FileMappings, Address, To)
               ? MemoryImage::Known
               : MemoryImage::Unknown;
  case ProcessMemory::SwappedOut:
    return MemoryImage::Unknown;
  case ProcessMemory::Invalid:
    break;
  }
  return MemoryImage::Unavailable;
}

/// glibc registers each thread's list of robust mutexes with the kernel. That
/// list lies in the thread's control block, at which the thread pointer points,
/// and whose first and third words hold its own address.
uint64_t findThreadPointer(pid_t Thread, MemoryImage &Memory) {
  constexpr uint64_t BlockAlignment = 64, LargestBlock = 2048;
  uint64_t List = 0;
  size_t Unused = 0;
  if (syscall(SYS_get_robust_list, Thread, &List, &Unused) != 0 || List == 0)
    return 0;
  for (uint64_t Block = alignDown(List, BlockAlignment);
       List - Block < LargestBlock; Block -= BlockAlignment) {
    uint64_t Words[3];
    if (Memory.read(Block, Words, sizeof Words) == MemoryImage::Known &&
        Words[0] == Block && Words[2] == Block)
      return Block;
  }
  return 0;
}

static std::pair<uint64_t, uint64_t>
findClockPages(ArrayRef<MemoryMapping> Maps) {
  uint64_t Start = 0, End = 0;
  for (const MemoryMapping &Next : Maps) {
    if (!Next.Path.starts_with("[vvar"))
      continue;
    Start = Start == 0 ? Next.Start : Start;
    End = Next.End;
  }
  return {Start, End};
}

static std::vector<MemoryMapping>
mappingsOfCode(std::vector<MemoryMapping> Maps) {
  StringSet<> WithCode;
  for (const MemoryMapping &Next : Maps)
    if (Next.IsExecutable && Next.Path.starts_with("/"))
      WithCode.insert(Next.Path);
  erase_if(Maps, [&](const MemoryMapping &Next) {
    return !Next.IsReadable || !WithCode.contains(Next.Path);
  });
  return Maps;
}

CodeMapReader::CodeMapReader(BinaryList Files) : Catalog(Files) {
  std::string Text = readProcFile(getpid(), "maps");
  OwnClockStart = findClockPages(parseMaps(Text)).first;
}

std::shared_ptr<const CodeMap> CodeMapReader::read(pid_t Thread) {
  auto Map = std::make_shared<CodeMap>();
  std::optional<ProcessMemory> Memory = ProcessMemory::open(Thread);
  if (!Memory) {
    // An ending thread is refused too, but has no mappings left to hide.
    WasRefused |= (errno == EACCES || errno == EPERM) &&
                  StringRef(readProcFile(Thread, "status")).contains("VmSize:");
    return Map;
  }
  Map->ReadAt = Clock::now();
  Map->Sizes = sizesOf(Thread);
  Map->Text = readProcFile(Thread, "maps");
  std::vector<MemoryMapping> Maps = parseMaps(Map->Text);
  Map->Loaded = Catalog.findCode({Thread, *Memory, Maps});
  BinaryList Named = Catalog.Named;
  for (const LoadedCode &Code : Map->Loaded) {
    if (Named.empty())
      Map->Ranges.push_back(regionOf(Code));
    else if (Code.File < Named.size())
      Map->Ranges.push_back(
          regionOf(Code, Named[Code.File]->codeAt(Code.LinkStart)));
  }
  if (Map->Ranges.empty())
    return Map;
  Map->Memory = std::move(Memory);
  std::tie(Map->ClockStart, Map->ClockEnd) = findClockPages(Maps);
  Map->OwnClockStart = OwnClockStart;
  Map->FileMappings = mappingsOfCode(std::move(Maps));
  return Map;
}

} // namespace hotweave
