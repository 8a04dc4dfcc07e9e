#include "profile/binary/ElfFile.h"
#include "profile/support/Failure.h"
#include "profile/support/InputStream.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/BuildID.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace llvm::object;

namespace hotweave {

static constexpr size_t MaxPipedSize = size_t(512) << 20;

static Error checkIdentification(StringRef Start) {
  if (!Start.starts_with(ELF::ElfMagic) || Start.size() < ELF::EI_NIDENT)
    return failure("not an ELF program or library");
  if (Start[ELF::EI_CLASS] != ELF::ELFCLASS64 ||
      Start[ELF::EI_DATA] != ELF::ELFDATA2LSB)
    return failure("only 64-bit little-endian ELF is supported");
  return Error::success();
}

/// A pipe or a device may never end, so its header is checked first and its
/// size is limited.
static Expected<std::unique_ptr<MemoryBuffer>> readStream(StringRef Path) {
  Expected<std::unique_ptr<InputStream>> In = InputStream::open(Path);
  if (!In)
    return In.takeError();
  Expected<StringRef> Start = (*In)->peek(ELF::EI_NIDENT);
  if (Error Cause = Start ? checkIdentification(*Start) : Start.takeError())
    return Cause;
  Expected<StringRef> Bytes = (*In)->peek(MaxPipedSize + 1);
  if (!Bytes)
    return Bytes.takeError();
  if (Bytes->size() > MaxPipedSize)
    return failure("a binary of over " + Twine(MaxPipedSize >> 20) +
                   " MiB must be a regular file");
  return MemoryBuffer::getMemBufferCopy(*Bytes, Path);
}

static Expected<std::unique_ptr<MemoryBuffer>> readBytes(StringRef Path,
                                                         bool Copy) {
  sys::fs::file_status Status;
  if (!sys::fs::status(Path, Status) && sys::fs::is_other(Status))
    return readStream(Path);
  // LLVM maps even a volatile file, unless it must also add a terminator.
  return errorOrToExpected(MemoryBuffer::getFile(
      Path, /*IsText=*/false, /*RequiresNullTerminator=*/Copy,
      /*IsVolatile=*/Copy));
}

static Error checkSection(const ELF64LEFile &File,
                          const ELF64LE::Shdr &Section) {
  switch (Section.sh_type) {
  case ELF::SHT_SYMTAB:
  case ELF::SHT_DYNSYM:
    return joinErrors(File.symbols(&Section).takeError(),
                      File.getStringTableForSymtab(Section).takeError());
  case ELF::SHT_REL:
    return joinErrors(File.rels(Section).takeError(),
                      File.getSection(Section.sh_link).takeError());
  case ELF::SHT_RELA:
    return joinErrors(File.relas(Section).takeError(),
                      File.getSection(Section.sh_link).takeError());
  case ELF::SHT_CREL:
    return joinErrors(File.crels(Section).takeError(),
                      File.getSection(Section.sh_link).takeError());
  default:
    return Error::success();
  }
}

/// LLVM's iterators over symbols and relocations abort on a damaged table, so
/// the tables are checked before any iterator is used.
static Error checkTables(const ELF64LEFile &File) {
  auto Sections = File.sections();
  if (!Sections)
    return Sections.takeError();
  for (const ELF64LE::Shdr &Section : *Sections)
    if (Error Cause = checkSection(File, Section))
      return failure("the file is damaged: " + toString(std::move(Cause)));
  return Error::success();
}

Expected<ElfFile> ElfFile::open(StringRef Path, bool Copy) {
  ElfFile File;
  File.Path = Path.str();
  if (Error Cause = readBytes(Path, Copy).moveInto(File.Bytes))
    return Cause;
  if (Error Cause = checkIdentification(File.Bytes->getBuffer()))
    return Cause;
  Expected<ELF64LEObjectFile> Object = ELF64LEObjectFile::create(*File.Bytes);
  if (!Object)
    return Object.takeError();
  File.Object = std::make_unique<ELF64LEObjectFile>(std::move(*Object));

  const ELF64LEFile &Elf = File.Object->getELFFile();
  uint16_t Type = Elf.getHeader().e_type;
  if (Type != ELF::ET_EXEC && Type != ELF::ET_DYN)
    return failure("not a linked program or library");
  if (Error Cause = checkTables(Elf))
    return Cause;
  File.BuildId = toHex(getBuildID(File.Object.get()), /*LowerCase=*/true);
  return File;
}

bool ElfFile::hasBlockMap() const {
  return any_of(Object->sections(), [](ELFSectionRef Section) {
    return Section.getType() == ELF::SHT_LLVM_BB_ADDR_MAP;
  });
}

} // namespace hotweave
