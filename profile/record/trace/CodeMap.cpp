#include "profile/record/trace/CodeMap.h"
#include "profile/record/ProcessTree.h"
#include "llvm/ADT/StringExtras.h"
#include <sys/uio.h>
#include <unistd.h>

using namespace llvm;

namespace hotweave {

struct CodeMapReader::Mapping {
  uint64_t Start = 0, End = 0, FileOffset = 0;
  /// The line from the offset on.
  StringRef Origin;
  bool IsClock = false;
};

/// The executable mappings and the clock pages.
std::vector<CodeMapReader::Mapping> CodeMapReader::parse(StringRef Maps) {
  std::vector<Mapping> Result;
  for (StringRef Line : split(Maps, '\n')) {
    auto [Extent, Rest] = Line.split(' ');
    auto [Protection, Origin] = Rest.split(' ');
    Mapping Next;
    Next.Origin = Origin;
    Next.IsClock = Line.ends_with("]") && Line.contains(" [vvar");
    if ((Next.IsClock || Protection.contains('x')) &&
        to_integer(Extent.split('-').first, Next.Start, 16) &&
        to_integer(Extent.split('-').second, Next.End, 16) &&
        to_integer(Origin.split(' ').first, Next.FileOffset, 16))
      Result.push_back(Next);
  }
  return Result;
}

CodeMapReader::CodeMapReader(BinaryList Files) : Files(Files) {
  std::string Maps = readProcFile(getpid(), "maps");
  for (const Mapping &Next : parse(Maps))
    if (Next.IsClock && OwnClockPages == 0)
      OwnClockPages = Next.Start;
}

static bool isLoaded(pid_t Thread, const CodeRange &Range) {
  uint8_t Copy[16 << 10];
  for (size_t Done = 0; Done < Range.Bytes.size(); Done += sizeof Copy) {
    ArrayRef<uint8_t> Part = Range.Bytes.slice(Done).take_front(sizeof Copy);
    iovec Here = {Copy, Part.size()};
    iovec There = {reinterpret_cast<void *>(Range.Start + Done), Part.size()};
    ssize_t Size = process_vm_readv(Thread, &Here, 1, &There, 1, 0);
    if (Size < 0 || Part != ArrayRef(Copy, Size))
      return false;
  }
  return true;
}

/// Only a match is remembered: a mismatch shows in the first bytes, and may
/// mean no more than that the process has just gone.
std::optional<CodeRange> CodeMapReader::identify(pid_t Thread,
                                                 const Mapping &Mapped) {
  uint64_t Size = Mapped.End - Mapped.Start;
  for (auto [Index, File] : enumerate(Files)) {
    for (const Segment &Part : File->segments()) {
      uint64_t PartEnd = Part.FileOffset + Part.Size;
      uint64_t First = std::max(Mapped.FileOffset, Part.FileOffset);
      uint64_t End = std::min(Mapped.FileOffset + Size, PartEnd);
      if (!Part.IsExecutable || First >= End ||
          First - Mapped.FileOffset >= MemoryImage::PageSize ||
          Mapped.FileOffset + Size - End >= MemoryImage::PageSize)
        continue;
      uint64_t LinkStart = First - Part.FileOffset + Part.Address;
      CodeRange Range{First - Mapped.FileOffset + Mapped.Start, LinkStart,
                      File->codeAt(LinkStart).take_front(End - First), Index};
      std::string Key = (Mapped.Origin + " " + Twine(Size)).str();
      auto Known = Identified.find(Key);
      if (Known != Identified.end() && Known->second == Index)
        return Range;
      if (isLoaded(Thread, Range)) {
        Identified[Key] = Index;
        return Range;
      }
    }
  }
  return std::nullopt;
}

CodeMap CodeMapReader::read(pid_t Thread) {
  CodeMap Result;
  std::string Maps = readProcFile(Thread, "maps");
  for (const Mapping &Next : parse(Maps)) {
    if (Next.IsClock)
      Result.Clock = {Result.Clock.Start ? Result.Clock.Start : Next.Start,
                      Next.End, OwnClockPages};
    else if (std::optional<CodeRange> Range = identify(Thread, Next))
      Result.Ranges.push_back(*Range);
  }
  return Result;
}

} // namespace hotweave
