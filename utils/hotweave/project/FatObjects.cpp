#include "utils/hotweave/project/FatObjects.h"
#include "profile/support/CacheFiles.h"
#include "profile/support/ScratchFolder.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Object/ELF.h"

using namespace llvm;

namespace hotweave {

static constexpr StringLiteral SealPrefix = "Hotweave seal ";

namespace {

struct BitcodeSection {
  StringRef Bitcode;
  /// Where the object holds the section's header.
  size_t HeaderOffset = 0;
};

} // namespace

static std::optional<BitcodeSection> findBitcode(MemoryBufferRef Object) {
  if (identify_magic(Object.getBuffer()) != file_magic::elf_relocatable)
    return std::nullopt;
  auto File =
      expectedToStdOptional(object::ELF64LEFile::create(Object.getBuffer()));
  auto Sections = File ? expectedToStdOptional(File->sections()) : std::nullopt;
  if (!Sections)
    return std::nullopt;
  for (const auto &Header : *Sections)
    if (expectedToStdOptional(File->getSectionName(Header)) == ".llvm.lto")
      return BitcodeSection{
          Object.getBuffer().substr(Header.sh_offset, Header.sh_size),
          size_t(reinterpret_cast<const char *>(&Header) -
                 Object.getBufferStart())};
  return std::nullopt;
}

static std::string sealFor(StringRef Object) {
  return SealPrefix.str() + contentHash(Object);
}

std::string sealed(StringRef Object) { return Object.str() + sealFor(Object); }

ObjectKind kindOfObject(MemoryBufferRef Object) {
  StringRef Bytes = Object.getBuffer();
  if (identify_magic(Bytes) == file_magic::bitcode)
    return ObjectKind::Bitcode;
  if (!findBitcode(Object))
    return ObjectKind::Native;
  // An ELF header is longer than a seal.
  return Bytes.ends_with(sealFor(Bytes.drop_back(sealFor("").size())))
             ? ObjectKind::Sealed
             : ObjectKind::Unsealed;
}

static bool readsFile(StringRef Assembly) {
  return Assembly.contains_insensitive(".incbin") ||
         Assembly.contains_insensitive(".include");
}

bool assemblyReadsFiles(MemoryBufferRef Object) {
  std::optional<BitcodeSection> Section = findBitcode(Object);
  if (!Section)
    return false;
  LLVMContext Context;
  Context.setDiscardValueNames(true);
  auto Code = expectedToStdOptional(parseBitcodeFile(
      {Section->Bitcode, Object.getBufferIdentifier()}, Context));
  if (!Code || readsFile((*Code)->getModuleInlineAsm()))
    return true;
  for (const Function &Each : **Code)
    for (const Instruction &Step : instructions(Each))
      if (const auto *Call = dyn_cast<CallBase>(&Step))
        if (const auto *Text = dyn_cast<InlineAsm>(Call->getCalledOperand());
            Text && readsFile(Text->getAsmString()))
          return true;
  return false;
}

Error forEachObject(MemoryBufferRef File,
                    function_ref<Error(MemoryBufferRef)> Visit) {
  if (identify_magic(File.getBuffer()) != file_magic::archive)
    return Visit(File);
  auto Archive = object::Archive::create(File);
  if (!Archive)
    return Archive.takeError();
  Error Damage = Error::success();
  for (const object::Archive::Child &Member : (*Archive)->children(Damage)) {
    Expected<MemoryBufferRef> Object = Member.getMemoryBufferRef();
    if (Error Cause = Object ? Visit(*Object) : Object.takeError())
      return joinErrors(std::move(Cause), std::move(Damage));
  }
  return Damage;
}

/// Writes to \p To what \p Change makes of the object \p From, or of each
/// member of the archive \p From.
static Error
rewriteObjects(const std::string &From, const std::string &To,
               function_ref<Expected<std::string>(MemoryBufferRef)> Change) {
  auto File = MemoryBuffer::getFile(From);
  if (!File)
    return createFileError(From, File.getError());
  std::vector<NewArchiveMember> Members;
  if (Error Cause = forEachObject(**File, [&](MemoryBufferRef Object) -> Error {
        Expected<std::string> Bytes = Change(Object);
        if (!Bytes)
          return Bytes.takeError();
        NewArchiveMember &Member = Members.emplace_back();
        Member.Buf = MemoryBuffer::getMemBufferCopy(
            *Bytes, Object.getBufferIdentifier());
        Member.MemberName = Member.Buf->getBufferIdentifier();
        return Error::success();
      }))
    return createFileError(From, std::move(Cause));
  if (identify_magic((*File)->getBuffer()) != file_magic::archive)
    return writeFile(To, Members.front().Buf->getBuffer());
  return writeArchive(To, Members, SymtabWritingMode::NormalSymtab,
                      object::Archive::K_GNU, /*Deterministic=*/true,
                      /*Thin=*/false);
}

Error copyWithoutUnsealedBitcode(const std::string &From,
                                 const std::string &To) {
  return rewriteObjects(From, To, [](MemoryBufferRef Object) {
    std::string Bytes = Object.getBuffer().str();
    // lld knows the section by its name, which is the header's first field.
    if (std::optional<BitcodeSection> Section = findBitcode(Object);
        Section && kindOfObject(Object) == ObjectKind::Unsealed)
      std::fill_n(&Bytes[Section->HeaderOffset], sizeof(ELF::Elf64_Word), '\0');
    return Bytes;
  });
}

Error compileBitcodeIn(const std::string &Archive, const BuildState &State) {
  ScratchFolder Scratch;
  if (Error Cause = Scratch.create("hotweave-archive", sys::fs::owner_all))
    return Cause;
  std::string Input = Scratch.path() + "/in.bc",
              Output = Scratch.path() + "/out.o";
  auto Compile = [&](MemoryBufferRef Object) -> Expected<std::string> {
    if (kindOfObject(Object) != ObjectKind::Bitcode)
      return Object.getBuffer().str();
    Expected<std::string> Target = getBitcodeTargetTriple(Object);
    if (!Target)
      return Target.takeError();
    if (Error Cause = writeFile(Input, Object.getBuffer()))
      return Cause;
    if (Error Cause = outputOf({State.Clang, "--target=" + *Target, "-O3",
                                "-fPIC", "-ffunction-sections",
                                "-fdata-sections", "-c", Input, "-o", Output})
                          .takeError())
      return Cause;
    auto Compiled = MemoryBuffer::getFile(Output);
    if (!Compiled)
      return createFileError(Output, Compiled.getError());
    return (*Compiled)->getBuffer().str();
  };
  return rewriteObjects(Archive, Archive, Compile);
}

} // namespace hotweave
