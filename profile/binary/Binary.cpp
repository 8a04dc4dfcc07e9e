#include "profile/binary/Binary.h"
#include "profile/binary/DebugFile.h"
#include "profile/binary/Symbols.h"
#include "profile/support/Failure.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace llvm::object;

namespace hotweave {

struct Binary::Contents {
  std::string Name;
  ElfFile Program;
  DebugFileSearch Debug;
  std::vector<Segment> Segments;
  FunctionTable Functions;

  Error load(StringRef Path, const BinaryOptions &Options);
  Error readSegments();
  const ElfFile &described() const {
    return Debug.Found ? *Debug.Found : Program;
  }
  ArrayRef<uint8_t> bytesAt(uint64_t Address, bool OnlyCode) const;
};

Error Binary::Contents::readSegments() {
  auto Headers = Program.Object->getELFFile().program_headers();
  if (!Headers)
    return Headers.takeError();
  size_t FileSize = Program.Bytes->getBufferSize();
  for (const auto &Header : *Headers) {
    if (Header.p_type != ELF::PT_LOAD || Header.p_filesz == 0)
      continue;
    if (Header.p_offset > FileSize ||
        Header.p_filesz > FileSize - Header.p_offset)
      return failure("a segment reaches past the end of the file");
    Segments.push_back({Header.p_vaddr, Header.p_offset, Header.p_filesz,
                        (Header.p_flags & ELF::PF_X) != 0});
  }
  return Error::success();
}

static bool isDebugFile(const ElfFile &File) {
  return any_of(File.Object->sections(), [](ELFSectionRef Section) {
    return Section.isText() && Section.getType() == ELF::SHT_NOBITS &&
           expectedToOptional(Section.getName()) == ".text";
  });
}

Error Binary::Contents::load(StringRef Path, const BinaryOptions &Options) {
  if (Error Cause = ElfFile::open(Path, Options.Copy).moveInto(Program))
    return Cause;
  if (isDebugFile(Program))
    return failure("this is a debug file, which holds no code; name the "
                   "program itself");
  if (Error Cause = readSegments())
    return Cause;
  if (Error Cause = findDebugFile(Program, Options).moveInto(Debug))
    return Cause;
  return readFunctions(*Program.Object, *described().Object)
      .moveInto(Functions);
}

ArrayRef<uint8_t> Binary::Contents::bytesAt(uint64_t Address,
                                            bool OnlyCode) const {
  for (const Segment &Part : Segments)
    if (Address - Part.Address < Part.Size && (Part.IsExecutable || !OnlyCode))
      return arrayRefFromStringRef(Program.Bytes->getBuffer())
          .slice(Part.FileOffset, Part.Size)
          .drop_front(Address - Part.Address);
  return {};
}

Binary::Binary() : Data(std::make_unique<Contents>()) {}
Binary::~Binary() = default;

Expected<std::unique_ptr<Binary>> Binary::open(StringRef Path,
                                               const BinaryOptions &Options) {
  std::unique_ptr<Binary> File(new Binary);
  File->Data->Name = Options.Name.empty() ? Path.str() : Options.Name;
  if (Error Cause = File->Data->load(Path, Options))
    return createFileError(File->path(), std::move(Cause));
  return File;
}

StringRef Binary::path() const { return Data->Name; }
StringRef Binary::buildId() const { return Data->Program.BuildId; }
ArrayRef<Segment> Binary::segments() const { return Data->Segments; }
bool Binary::isStripped() const { return !Data->described().hasSymbols(); }
bool Binary::hasBlockMap() const { return Data->described().hasBlockMap(); }

StringRef Binary::debugPath() const {
  return Data->Debug.Found ? StringRef(Data->Debug.Found->Path) : StringRef();
}

StringRef Binary::debugFileProblem() const { return Data->Debug.Problem; }

bool isStubName(StringRef ProfileName) {
  return ProfileName.ends_with("@PLT") ||
         ProfileName.starts_with("__BOLT_PSEUDO_");
}

Error checkHasSymbols(const Binary &File) {
  if (!File.isStripped())
    return Error::success();
  StringRef Problem = File.debugFileProblem();
  return failure("'" + File.path() + "' is stripped" +
                 (Problem.empty() ? "" : ", and " + Problem));
}

const ELFObjectFileBase &Binary::object() const {
  return *Data->described().Object;
}

const ELFObjectFileBase &Binary::codeObject() const {
  return *Data->Program.Object;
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
