#include "profile/binary/Binary.h"
#include "profile/binary/Symbols.h"
#include "profile/support/Failure.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/BuildID.h"
#include "llvm/Object/ELFObjectFile.h"

using namespace llvm;
using namespace llvm::object;

namespace hotweave {

struct Binary::Contents {
  std::string Path;
  std::string BuildId;
  std::unique_ptr<MemoryBuffer> Bytes;
  std::unique_ptr<ObjectFile> Object;
  std::vector<Segment> Segments;
  FunctionTable Functions;

  Error load();
  ArrayRef<uint8_t> bytesAt(uint64_t Address, bool OnlyCode) const;
};

Error Binary::Contents::load() {
  auto Opened = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false);
  if (!Opened)
    return errorCodeToError(Opened.getError());
  Bytes = std::move(*Opened);
  if (!Bytes->getBuffer().starts_with(ELF::ElfMagic))
    return failure("not an ELF program or library");
  if (Error Cause = ObjectFile::createELFObjectFile(*Bytes).moveInto(Object))
    return Cause;
  const auto *Elf = dyn_cast<ELF64LEObjectFile>(Object.get());
  if (!Elf)
    return failure("only 64-bit little-endian ELF is supported");
  uint16_t Type = Elf->getELFFile().getHeader().e_type;
  if (Type != ELF::ET_EXEC && Type != ELF::ET_DYN)
    return failure("not a linked program or library");

  auto Headers = Elf->getELFFile().program_headers();
  if (!Headers)
    return Headers.takeError();
  for (const auto &Header : *Headers) {
    if (Header.p_type != ELF::PT_LOAD || Header.p_filesz == 0)
      continue;
    if (Header.p_offset > Bytes->getBufferSize() ||
        Header.p_filesz > Bytes->getBufferSize() - Header.p_offset)
      return failure("a segment reaches past the end of the file");
    Segments.push_back({Header.p_vaddr, Header.p_offset, Header.p_filesz,
                        (Header.p_flags & ELF::PF_X) != 0});
  }
  BuildId = toHex(getBuildID(Elf), /*LowerCase=*/true);
  return readFunctions(*Elf).moveInto(Functions);
}

ArrayRef<uint8_t> Binary::Contents::bytesAt(uint64_t Address,
                                            bool OnlyCode) const {
  for (const Segment &Part : Segments)
    if (Address - Part.Address < Part.Size && (Part.IsExecutable || !OnlyCode))
      return arrayRefFromStringRef(Bytes->getBuffer())
          .slice(Part.FileOffset, Part.Size)
          .drop_front(Address - Part.Address);
  return {};
}

Binary::Binary() : Data(std::make_unique<Contents>()) {}
Binary::~Binary() = default;

Expected<std::unique_ptr<Binary>> Binary::open(StringRef Path) {
  std::unique_ptr<Binary> File(new Binary);
  File->Data->Path = Path.str();
  if (Error Cause = File->Data->load())
    return createFileError(Path, std::move(Cause));
  return File;
}

StringRef Binary::path() const { return Data->Path; }
StringRef Binary::buildId() const { return Data->BuildId; }
ArrayRef<Segment> Binary::segments() const { return Data->Segments; }
bool Binary::isStripped() const { return object().symbols().empty(); }

const ELFObjectFileBase &Binary::object() const {
  return cast<ELFObjectFileBase>(*Data->Object);
}

bool Binary::isPositionIndependent() const {
  return object().getEType() == ELF::ET_DYN;
}

ArrayRef<FunctionSymbol> Binary::symbols() const {
  return Data->Functions.Symbols;
}

ArrayRef<FunctionSymbol> Binary::symbolsAt(uint64_t Address) const {
  ArrayRef<FunctionSymbol> All = symbols();
  const FunctionSymbol *Last = partition_point(
      All, [&](const FunctionSymbol &Next) { return Next.Address <= Address; });
  if (Last == All.begin() || Address - Last[-1].Address >= Last[-1].Size)
    return {};
  const FunctionSymbol *First = Last - 1;
  while (First != All.begin() && First[-1].Address == First->Address)
    --First;
  return {First, Last};
}

const FunctionSymbol *Binary::findByProfileName(StringRef Name) const {
  auto Found = Data->Functions.ByProfileName.find(Name);
  return Found == Data->Functions.ByProfileName.end()
             ? nullptr
             : &symbols()[Found->second];
}

ArrayRef<uint8_t> Binary::codeAt(uint64_t Address) const {
  return Data->bytesAt(Address, /*OnlyCode=*/true);
}

ArrayRef<uint8_t> Binary::bytesAt(uint64_t Address) const {
  return Data->bytesAt(Address, /*OnlyCode=*/false);
}

} // namespace hotweave
