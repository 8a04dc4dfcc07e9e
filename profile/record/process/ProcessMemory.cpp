#include "profile/record/process/ProcessMemory.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <sys/stat.h>

using namespace llvm;

namespace hotweave {

std::vector<MemoryMapping> parseMaps(StringRef Text) {
  std::vector<MemoryMapping> Maps;
  for (StringRef Line : split(Text, '\n')) {
    auto NextField = [&] {
      auto [Field, Rest] = Line.split(' ');
      Line = Rest;
      return Field;
    };
    MemoryMapping Next;
    auto [Start, End] = NextField().split('-');
    StringRef Protection = NextField();
    Next.IsReadable = Protection.contains('r');
    Next.IsExecutable = Protection.contains('x');
    StringRef Offset = NextField();
    Next.Device = NextField();
    Next.Inode = NextField();
    Next.Path = Line.ltrim(' ');
    if (to_integer(Start, Next.Start, 16) && to_integer(End, Next.End, 16) &&
        to_integer(Offset, Next.FileOffset, 16))
      Maps.push_back(Next);
  }
  return Maps;
}

Descriptor openMappedFile(pid_t Thread, const MemoryMapping &Mapped) {
  if (!Mapped.Path.starts_with("/"))
    return Descriptor();
  // Only root may follow the last of these.
  const std::string Links[] = {
      ("root" + Mapped.Path).str(), "exe",
      formatv("map_files/{0:x-}-{1:x-}", Mapped.Start, Mapped.End)};
  for (const std::string &Link : Links) {
    // With O_PATH nothing is opened yet, in case the path now names a device.
    Descriptor Found =
        Descriptor::open("/proc/" + Twine(Thread) + "/" + Link, O_PATH);
    struct stat Status = {};
    if (Found && fstat(Found.get(), &Status) == 0 && S_ISREG(Status.st_mode) &&
        utostr(Status.st_ino) == Mapped.Inode)
      return Descriptor::open("/proc/self/fd/" + Twine(Found.get()));
  }
  return Descriptor();
}

std::optional<ProcessMemory> ProcessMemory::open(pid_t Thread) {
  ProcessMemory Memory;
  Memory.Bytes = Descriptor::open("/proc/" + Twine(Thread) + "/mem");
  if (Memory.Bytes)
    Memory.PageMap = Descriptor::open("/proc/" + Twine(Thread) + "/pagemap");
  if (!Memory.PageMap)
    return std::nullopt;
  return Memory;
}

ProcessMemory::Residence ProcessMemory::readInPage(uint64_t Address, void *To,
                                                   size_t Size) const {
  constexpr uint64_t IsPresent = uint64_t(1) << 63, IsSwapped = IsPresent >> 1;
  uint64_t Entry = 0;
  if (!PageMap.readAt(Address / getpagesize() * sizeof Entry, &Entry,
                      sizeof Entry))
    return Invalid;
  if (!(Entry & IsPresent))
    return Entry & IsSwapped ? SwappedOut : Absent;
  return Bytes.readAt(Address, To, Size) ? Resident : Invalid;
}

bool ProcessMemory::read(uint64_t Address, void *To, size_t Size) const {
  size_t PageSize = getpagesize();
  for (size_t Done = 0; Done < Size;) {
    size_t Part = std::min(Size - Done, PageSize - (Address + Done) % PageSize);
    if (readInPage(Address + Done, static_cast<char *>(To) + Done, Part) !=
        Resident)
      return false;
    Done += Part;
  }
  return true;
}

} // namespace hotweave
