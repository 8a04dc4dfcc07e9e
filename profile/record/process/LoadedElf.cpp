#include "profile/record/process/LoadedElf.h"
#include "profile/binary/RecordedFiles.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/DataExtractor.h"

using namespace llvm;

namespace hotweave {

/// Bounds on what a header in another process's memory can make us allocate.
static constexpr uint64_t MaxNotesSize = 64 << 10;
static constexpr uint64_t MaxCodeSize = uint64_t(2) << 30;

bool LoadedElf::read(const Segment &Where, void *To) const {
  return Memory ? Memory->read(loadedAt(Where.Address), To, Where.Size)
                : File.readAt(Where.FileOffset, To, Where.Size);
}

void LoadedElf::readBuildId(const ELF::Elf64_Phdr &Notes) {
  std::string Bytes(std::min(Notes.p_filesz, MaxNotesSize), '\0');
  if (!read({Notes.p_vaddr, Notes.p_offset, Bytes.size()}, Bytes.data()))
    return;
  uint64_t Alignment = Notes.p_align == 8 ? 8 : 4;
  DataExtractor Data(Bytes, /*IsLittleEndian=*/true, /*AddressSize=*/8);
  DataExtractor::Cursor At(0);
  while (At && !Data.eof(At)) {
    uint32_t NameSize = Data.getU32(At);
    uint32_t ContentSize = Data.getU32(At);
    uint32_t Type = Data.getU32(At);
    StringRef Name = Data.getBytes(At, NameSize);
    At.seek(alignTo(At.tell(), Alignment));
    StringRef Content = Data.getBytes(At, ContentSize);
    At.seek(alignTo(At.tell(), Alignment));
    if (Type == ELF::NT_GNU_BUILD_ID && Name.rtrim('\0') == "GNU")
      BuildId = toHex(Content, /*LowerCase=*/true);
  }
  consumeError(At.takeError());
}

bool LoadedElf::readHeaders(Locator AddressOf) {
  if (!read({0, 0, sizeof Header}, &Header) || !Header.checkMagic() ||
      Header.getFileClass() != ELF::ELFCLASS64 ||
      Header.e_phentsize != sizeof(ELF::Elf64_Phdr))
    return false;
  std::vector<ELF::Elf64_Phdr> Table(Header.e_phnum);
  uint64_t TableSize = Table.size() * sizeof(ELF::Elf64_Phdr);
  // patchelf may have moved the table to a segment at the end.
  uint64_t FromHeader = AddressOf(Header.e_phoff) - Start;
  if (!read({FromHeader, Header.e_phoff, TableSize}, Table.data()))
    return false;
  for (const ELF::Elf64_Phdr &Entry : Table)
    if (Entry.p_type == ELF::PT_LOAD && Entry.p_filesz != 0)
      Segments.push_back({Entry.p_vaddr, Entry.p_offset, Entry.p_filesz,
                          (Entry.p_flags & ELF::PF_X) != 0});
  if (Segments.empty())
    return false;
  LinkStart = Segments.front().Address - Segments.front().FileOffset;
  for (const ELF::Elf64_Phdr &Entry : Table)
    if (Entry.p_type == ELF::PT_NOTE && BuildId.empty())
      readBuildId(Entry);
  return true;
}

std::optional<LoadedElf> LoadedElf::inMemory(const ProcessMemory &Memory,
                                             Locator AddressOf) {
  LoadedElf Image;
  Image.Memory = &Memory;
  Image.Start = AddressOf(0);
  if (!Image.readHeaders(AddressOf))
    return std::nullopt;
  return Image;
}

std::optional<LoadedElf> LoadedElf::inFile(Descriptor File, uint64_t Start) {
  LoadedElf Image;
  Image.File = std::move(File);
  Image.Start = Start;
  if (!Image.readHeaders([&](uint64_t Offset) { return Start + Offset; }))
    return std::nullopt;
  return Image;
}

uint64_t LoadedElf::codeHash() const {
  std::vector<uint8_t> Code;
  bool IsReadable = true;
  uint64_t Hash = hashCode(Segments, [&](Segment Part) {
    Code.resize(Part.Size <= MaxCodeSize ? Part.Size : 0);
    IsReadable &= !Code.empty() && read(Part, Code.data());
    return ArrayRef(Code);
  });
  return IsReadable ? Hash : 0;
}

bool LoadedElf::hasCodeOf(const Binary &Other) const {
  std::vector<Segment> Own = codeSegments(Segments);
  auto HasSameExtent = [](const Segment &A, const Segment &B) {
    return A.Address == B.Address && A.Size == B.Size;
  };
  if (!llvm::equal(Own, codeSegments(Other.segments()), HasSameExtent))
    return false;
  // The build ID vouches for the pages that are not resident.
  bool HasSameId = !BuildId.empty() && BuildId == Other.buildId();
  uint8_t Copy[16 << 10];
  for (const Segment &Part : Own)
    for (uint64_t Done = 0; Done < Part.Size; Done += sizeof Copy) {
      ArrayRef<uint8_t> Wanted =
          Other.codeAt(Part.Address + Done).take_front(sizeof Copy);
      bool WasRead = read(
          {Part.Address + Done, Part.FileOffset + Done, Wanted.size()}, Copy);
      if (WasRead ? Wanted != ArrayRef(Copy, Wanted.size()) : !HasSameId)
        return false;
    }
  return true;
}

} // namespace hotweave
