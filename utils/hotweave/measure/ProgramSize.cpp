#include "utils/hotweave/measure/ProgramSize.h"
#include "profile/binary/ElfFile.h"

using namespace llvm;

namespace hotweave {

static bool isKeptByStrip(const object::ELFSectionRef &Section,
                          StringRef Name) {
  return !Name.starts_with(".debug") && !Name.starts_with(".zdebug") &&
         Name != ".gdb_index" &&
         !is_contained({ELF::SHT_SYMTAB, ELF::SHT_STRTAB, ELF::SHT_REL,
                        ELF::SHT_RELA, ELF::SHT_CREL},
                       Section.getType());
}

std::optional<ProgramSize> ProgramSize::of(StringRef Path) {
  auto File = expectedToStdOptional(ElfFile::open(Path, /*Copy=*/false));
  if (!File)
    return std::nullopt;
  // The table of section names is written anew, and has an entry of its own.
  constexpr uint64_t HeaderSize = sizeof(ELF::Elf64_Shdr);
  uint64_t LoadedEnd = 0, Rest = HeaderSize + sizeof(".shstrtab");
  for (object::ELFSectionRef Section : File->Object->sections()) {
    StringRef Name = expectedToStdOptional(Section.getName()).value_or("");
    bool IsLoaded = Section.getFlags() & ELF::SHF_ALLOC;
    if (!IsLoaded && !isKeptByStrip(Section, Name))
      continue;
    Rest += HeaderSize + Name.size() + 1;
    if (Section.getType() == ELF::SHT_NOBITS)
      continue;
    if (IsLoaded)
      LoadedEnd = std::max(LoadedEnd, Section.getOffset() + Section.getSize());
    else
      Rest += Section.getSize();
  }
  return ProgramSize{File->Bytes->getBufferSize(), LoadedEnd + Rest};
}

} // namespace hotweave
