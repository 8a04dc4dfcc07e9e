#include "profile/record/trace/CodeMap.h"
#include "profile/record/ProcessTree.h"
#include "llvm/Support/MemoryBuffer.h"
#include <unistd.h>

using namespace llvm;

namespace hotweave {

bool CodeRange::isLoadedIn(MemoryImage &Memory, uint64_t Address) const {
  uint8_t Loaded[256];
  if (Bytes.empty())
    return Memory.read(HeaderStart, Loaded, sizeof Header) == sizeof Header &&
           std::memcmp(Loaded, &Header, sizeof Header) == 0;
  ArrayRef<uint8_t> Wanted =
      Bytes.slice(Address - Start).take_front(sizeof Loaded);
  size_t Length = Memory.read(Address, Loaded, Wanted.size());
  return Wanted == ArrayRef(Loaded, Length);
}

static MemoryImage::ClockPages findClockPages(ArrayRef<MemoryMapping> Maps) {
  MemoryImage::ClockPages Clock;
  for (const MemoryMapping &Next : Maps) {
    if (!Next.Path.starts_with("[vvar"))
      continue;
    if (Clock.Start == 0)
      Clock.Start = Next.Start;
    Clock.End = Next.End;
  }
  return Clock;
}

CodeMapReader::CodeMapReader(BinaryList Files) : Catalog(Files) {
  std::string Text = readProcFile(getpid(), "maps");
  OwnClockPages = findClockPages(parseMaps(Text)).Start;
}

CodeMap CodeMapReader::read(pid_t Thread) {
  CodeMap Result;
  auto Text = MemoryBuffer::getFileAsStream("/proc/" + Twine(Thread) + "/maps");
  if (Text.getError() == std::errc::permission_denied)
    Catalog.Refusal = EACCES;
  if (!Text)
    return Result;
  std::vector<MemoryMapping> Maps = parseMaps((*Text)->getBuffer());
  Result.Clock = findClockPages(Maps);
  Result.Clock.OwnStart = OwnClockPages;
  Result.Loaded = Catalog.findCode(Thread, Maps);
  BinaryList Named = Catalog.Named;
  for (const LoadedCode &Code : Result.Loaded) {
    if (Named.empty())
      Result.Ranges.push_back({Code});
    else if (Code.File < Named.size())
      Result.Ranges.push_back({Code, Named[Code.File]->codeAt(Code.LinkStart)});
  }
  return Result;
}

} // namespace hotweave
