#include "profile/record/process/FileCatalog.h"
#include "profile/formats/perf/Mappings.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace hotweave {

/// Bounds the cache by address, to which each of a build's many processes adds.
static constexpr size_t MaxRememberedAddresses = 1 << 14;
/// Linkers put at most this many mappings between a header and the code.
static constexpr size_t MappingsBeforeCode = 4;
static constexpr StringLiteral Deleted = " (deleted)";

FileCatalog::FileCatalog(BinaryList Named) : Named(Named) {
  for (const Binary *File : Named) {
    RecordedFile &Entry = Recorded.Files.emplace_back();
    Entry.Path = File->path().str();
    Entry.BuildId = File->buildId().str();
  }
}

size_t FileCatalog::placeOf(StringRef BuildId, uint64_t CodeHash,
                            StringRef Path) {
  Path.consume_back(Deleted);
  auto [Entry, IsNew] = ByIdentity.try_emplace(
      (BuildId + " " + Twine(CodeHash) + " " + Path).str(),
      Recorded.Files.size());
  if (IsNew)
    Recorded.Files.push_back({Path.str(), BuildId.str(), CodeHash});
  return Entry->second;
}

size_t FileCatalog::placeOf(const LoadedElf &Image, StringRef Path) {
  // Programs that differ only in their data have the same code, so one with
  // the same build ID is preferred.
  for (bool NeedsSameId : {true, false})
    for (auto [Place, File] : enumerate(Named))
      if ((!NeedsSameId || File->buildId() == Image.BuildId) &&
          Image.hasCodeOf(*File))
        return Place;
  return placeOf(Image.BuildId, Image.BuildId.empty() ? Image.codeHash() : 0,
                 Path);
}

bool FileCatalog::wasLoaded(size_t Place) const {
  return any_of(ByHeader,
                [&](const auto &Entry) { return Entry.second == Place; });
}

static bool isSameFile(const MemoryMapping &A, const MemoryMapping &B) {
  return A.Device == B.Device && A.Inode == B.Inode;
}

static std::optional<LoadedElf> readImage(const MappedProcess &Process) {
  const MemoryMapping &First = Process.Maps.front();
  if (Descriptor File = openMappedFile(Process.Thread, First))
    return LoadedElf::inFile(std::move(File), First.Start);
  return LoadedElf::inMemory(Process.Memory, [&](uint64_t Offset) {
    for (const MemoryMapping &Next : Process.Maps)
      if (Next.IsReadable && isSameFile(Next, First) &&
          Offset - Next.FileOffset < Next.End - Next.Start)
        return Next.Start + (Offset - Next.FileOffset);
    return First.Start + Offset;
  });
}

static StringRef bytesOf(const ELF::Elf64_Ehdr &Header) {
  return {reinterpret_cast<const char *>(&Header), sizeof Header};
}

FileCatalog::KnownImage *FileCatalog::imageAt(const MappedProcess &Process,
                                              bool Recheck) {
  const MemoryMapping &Mapped = Process.Maps.front();
  std::string Key =
      (Twine(Mapped.Start) + " " + Mapped.Device + " " + Mapped.Inode).str();
  auto Known = ByAddress.find(Key);
  if (Known != ByAddress.end() && !Recheck)
    return &Known->second;
  std::optional<LoadedElf> Image = readImage(Process);
  if (!Image)
    return nullptr;
  return &ByAddress.insert_or_assign(Key, KnownImage{*Image}).first->second;
}

std::optional<size_t> FileCatalog::identify(const MappedProcess &Process) {
  const MemoryMapping &Mapped = Process.Maps.front();
  std::optional<LoadedElf> Image = readImage(Process);
  if (!Image)
    return std::nullopt;
  std::string Key = (Mapped.Device + " " + Mapped.Inode + " " +
                     bytesOf(Image->Header) + Image->BuildId)
                        .str();
  if (auto Known = ByHeader.find(Key); Known != ByHeader.end())
    return Known->second;
  size_t Place =
      placeOf(*Image, Mapped.Path.empty() ? "[anonymous]" : Mapped.Path);
  // If the process ended meanwhile, its code could not be compared, and the
  // result must not be cached.
  if (!readImage(Process))
    return std::nullopt;
  ByHeader[Key] = Place;
  return Place;
}

static bool mayHoldCodeOf(const MemoryMapping &Mapped,
                          const MemoryMapping &Header) {
  return Mapped.IsExecutable &&
         (isSameFile(Mapped, Header) || isAnonymousMemory(Mapped.Path) ||
          Mapped.Path.ends_with(Deleted));
}

static bool mayStartImage(ArrayRef<MemoryMapping> Maps) {
  const MemoryMapping &First = Maps.front();
  if (First.FileOffset != 0 || (First.Inode == "0" && !First.IsExecutable))
    return false;
  return any_of(
      Maps.take_front(MappingsBeforeCode + 1),
      [&](const MemoryMapping &Next) { return mayHoldCodeOf(Next, First); });
}

/// Whether both ends of the segment are executable. They are not while it is
/// being loaded or copied, or if the file is mapped only as data.
static bool isExecutable(const ElfLayout &Image, const Segment &Part,
                         ArrayRef<MemoryMapping> Maps) {
  auto HoldsCode = [&](uint64_t Address) {
    const MemoryMapping *Found = partition_point(
        Maps, [&](const MemoryMapping &Next) { return Next.End <= Address; });
    return Found != Maps.end() && Found->Start <= Address &&
           mayHoldCodeOf(*Found, Maps.front());
  };
  uint64_t Start = Image.loadedAt(Part.Address);
  return HoldsCode(Start) && HoldsCode(Start + Part.Size - 1);
}

std::vector<LoadedCode> FileCatalog::findCode(MappedProcess Process) {
  ArrayRef<MemoryMapping> &Maps = Process.Maps;
  if (ByAddress.size() > MaxRememberedAddresses)
    ByAddress.clear();
  std::vector<LoadedCode> Found;
  uint64_t ImageEnd = 0;
  for (; !Maps.empty(); Maps = Maps.drop_front()) {
    // A small file has its first page in several of its mappings.
    const MemoryMapping &First = Maps.front();
    if (First.Start < ImageEnd || !mayStartImage(Maps))
      continue;
    // The executable's header is always read again, since one at a fixed
    // address
    // may have been rebuilt in the same inode.
    KnownImage *Known = imageAt(Process, /*Recheck=*/Found.empty());
    if (!Known)
      continue;
    const ElfLayout &Image = Known->Layout;
    std::vector<Segment> Code = codeSegments(Image.Segments);
    if (Code.empty() || !all_of(Code, [&](const Segment &Part) {
          return isExecutable(Image, Part, Maps);
        }))
      continue;
    if (!Known->File)
      Known->File = identify(Process);
    if (!Known->File)
      continue;
    for (const Segment &Part : Code)
      Found.push_back({Image.loadedAt(Part.Address), Part.Size, Part.Address,
                       Part.FileOffset, *Known->File});
    const Segment &Last = Image.Segments.back();
    ImageEnd = Image.loadedAt(Last.Address + Last.Size);
  }
  return Found;
}

} // namespace hotweave
