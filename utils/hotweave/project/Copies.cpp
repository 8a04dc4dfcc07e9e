#include "utils/hotweave/project/Copies.h"
#include "utils/hotweave/measure/Measure.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace hotweave {
namespace {

struct Section {
  StringRef Bytes;
  bool IsLoaded = false, IsCode = false;
};

/// Only the outline of a file: opening a Binary would read all its symbols.
struct Outline {
  static std::optional<Outline> read(const std::string &Path);

  std::unique_ptr<MemoryBuffer> File;
  std::string BuildId;
  std::map<std::string, Section> Sections;
};

} // namespace

std::optional<Outline> Outline::read(const std::string &Path) {
  file_magic Magic;
  if (!sys::fs::is_regular_file(Path) || identify_magic(Path, Magic) ||
      (Magic != file_magic::elf_executable &&
       Magic != file_magic::elf_shared_object))
    return std::nullopt;
  auto Bytes = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                     /*RequiresNullTerminator=*/false);
  if (!Bytes)
    return std::nullopt;
  auto Object =
      expectedToStdOptional(object::ObjectFile::createELFObjectFile(**Bytes));
  if (!Object)
    return std::nullopt;

  Outline Result{std::move(*Bytes)};
  for (object::ELFSectionRef Each : (*Object)->sections()) {
    StringRef Name = expectedToStdOptional(Each.getName()).value_or("");
    Section &Part = Result.Sections[Name.str()];
    Part.IsLoaded = Each.getFlags() & ELF::SHF_ALLOC;
    Part.IsCode = Each.isText();
    // Stripping may renumber the sections that dynamic symbols name.
    if (Each.getType() != ELF::SHT_NOBITS && Each.getType() != ELF::SHT_DYNSYM)
      Part.Bytes = expectedToStdOptional(Each.getContents()).value_or("");
    if (Name == ".note.gnu.build-id")
      Result.BuildId = toHex(Part.Bytes);
  }
  return Result;
}

std::string buildIdOf(const std::string &Path) {
  std::optional<Outline> File = Outline::read(Path);
  return File ? File->BuildId : "";
}

static constexpr StringLiteral DebugLink = ".gnu_debuglink";

static Copy::Kind kindOf(const Outline &File, const Outline &Linked) {
  if (none_of(File.Sections, [](const auto &Each) {
        return Each.second.IsCode && !Each.second.Bytes.empty();
      }))
    return Copy::DebugFile;
  for (const auto &[Name, Part] : File.Sections)
    if (Name != DebugLink && !Linked.Sections.count(Name))
      return Copy::Edited;
  for (const auto &[Name, Part] : Linked.Sections) {
    auto Found = File.Sections.find(Name);
    if (Part.IsLoaded && !Part.Bytes.empty() &&
        (Found == File.Sections.end() || Found->second.Bytes != Part.Bytes))
      return Copy::Edited;
  }
  return Copy::Runnable;
}

static Words strippingOf(const Outline &File, const Outline &Linked) {
  Words Options;
  for (const auto &[Name, Part] : Linked.Sections)
    if (!Part.IsLoaded && !File.Sections.count(Name))
      Options.push_back(Name == ".symtab" ? "--strip-all-gnu"
                                          : "--remove-section=" + Name);
  return Options;
}

/// Gives \p File its link to a debug file, or marks it as beyond us.
static void addDebugLink(Copy &File, StringRef Name, ArrayRef<Copy> All) {
  const Copy *Named = find_if(All, [&](const Copy &Each) {
    return Each.Type == Copy::DebugFile &&
           sys::path::filename(Each.Path) == Name;
  });
  if (Named == All.end())
    File.Type = Copy::Edited;
  else
    File.Treatment.push_back("--add-gnu-debuglink=" + Named->Path);
}

Expected<std::vector<Copy>> findCopies(const std::string &Linked,
                                       const Words &Candidates) {
  std::vector<Copy> Copies;
  std::optional<Outline> Original = Outline::read(Linked);
  if (!Original)
    return Copies;
  std::map<size_t, std::string> DebugLinks;
  for (const std::string &Path : Candidates) {
    std::optional<Outline> File = Outline::read(Path);
    if (!File || File->BuildId != Original->BuildId ||
        sys::fs::is_symlink_file(Path))
      continue;
    ErrorOr<sys::fs::perms> Access = sys::fs::getPermissions(Path);
    if (!Access)
      return createFileError(Path, Access.getError());
    Copy Found{Path, kindOf(*File, *Original), *Access,
               strippingOf(*File, *Original)};
    if (Found.Type == Copy::DebugFile)
      Found.Treatment = {"--only-keep-debug"};
    else if (auto Link = File->Sections.find(DebugLink.str());
             Link != File->Sections.end())
      DebugLinks[Copies.size()] = Link->second.Bytes.split('\0').first;
    Copies.push_back(std::move(Found));
  }
  for (const auto &[Position, Name] : DebugLinks)
    addDebugLink(Copies[Position], Name, Copies);
  std::stable_partition(Copies.begin(), Copies.end(), [](const Copy &Each) {
    return Each.Type == Copy::DebugFile;
  });
  return Copies;
}

Error Copy::derive(const BuildState &State, const std::string &Linked,
                   const std::string &To) const {
  std::string Treated = Linked + ".treated";
  FileRemover Remover(Treated);
  if (Treatment.empty()) {
    if (Error Cause = copyProgram(Linked, Treated))
      return Cause;
  } else {
    Expected<std::string> Objcopy = State.findTool("llvm-objcopy");
    if (!Objcopy)
      return Objcopy.takeError();
    Words Command = {*Objcopy, Linked, Treated};
    append_range(Command, Treatment);
    if (Error Cause = outputOf(Command).takeError())
      return Cause;
  }
  if (std::error_code Cause = sys::fs::setPermissions(Treated, Access))
    return createFileError(Treated, Cause);
  return copyProgram(Treated, To);
}

} // namespace hotweave
