#include "utils/hotweave/tune/LoadedFiles.h"
#include "profile/binary/ElfFile.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace hotweave {

ArrayRef<StringLiteral> formsOfOperatorNew() {
  static constexpr StringLiteral Forms[] = {
      "_Znwm",
      "_Znam",
      "_ZnwmRKSt9nothrow_t",
      "_ZnamRKSt9nothrow_t",
      "_ZnwmSt11align_val_t",
      "_ZnamSt11align_val_t",
      "_ZnwmSt11align_val_tRKSt9nothrow_t",
      "_ZnamSt11align_val_tRKSt9nothrow_t"};
  return Forms;
}

bool LoadedFile::isCLibrary() const {
  return Regex("^(libc\\.(so|musl)|ld-linux|ld-musl)").match(Name);
}

bool LoadedFile::isCxxLibrary() const {
  return Regex("^lib(stdc\\+\\+|c\\+\\+|c\\+\\+abi)\\.so").match(Name);
}

bool LoadedFile::importsOperatorNew() const {
  return any_of(formsOfOperatorNew(),
                [&](StringRef Form) { return Imports.contains(Form); });
}

/// Adds each symbol's name, without any version, to one of the two sets.
template <typename SymbolRange>
static void sortSymbols(const SymbolRange &Symbols, StringSet<> &Defined,
                        StringSet<> &Undefined) {
  for (const object::SymbolRef &Symbol : Symbols) {
    auto Name = expectedToStdOptional(Symbol.getName());
    auto Flags = expectedToStdOptional(Symbol.getFlags());
    if (Name && Flags)
      (*Flags & object::SymbolRef::SF_Undefined ? Undefined : Defined)
          .insert(Name->split('@').first);
  }
}

/// Adds the folders of a DT_RUNPATH, in which `$ORIGIN` is the file's own.
static void addRunPath(StringRef Text, LoadedFile &File) {
  std::string Origin = sys::path::parent_path(absolutePath(File.Path)).str();
  for (StringRef Folder : split(Text, ':')) {
    bool IsRelative =
        Folder.consume_front("$ORIGIN") || Folder.consume_front("${ORIGIN}");
    File.RunPath.push_back((IsRelative ? Origin : "") + Folder.str());
  }
}

static Error readDynamicSection(const object::ELF64LEFile &Elf,
                                LoadedFile &File) {
  auto Sections = Elf.sections();
  if (!Sections)
    return Sections.takeError();
  const auto *Dynamic = find_if(*Sections, [](const auto &Section) {
    return Section.sh_type == ELF::SHT_DYNAMIC;
  });
  if (Dynamic == Sections->end())
    return Error::success();
  Expected<StringRef> Strings = Elf.getLinkAsStrtab(*Dynamic);
  if (!Strings)
    return Strings.takeError();
  auto Entries = Elf.dynamicEntries();
  if (!Entries)
    return Entries.takeError();
  for (const auto &Entry : *Entries) {
    StringRef Text = Strings->substr(Entry.getVal()).split('\0').first;
    if (Entry.getTag() == ELF::DT_NEEDED)
      File.Needed.push_back(Text.str());
    else if (Entry.getTag() == ELF::DT_SONAME)
      File.Name = Text;
    else if (is_contained({ELF::DT_RUNPATH, ELF::DT_RPATH}, Entry.getTag()))
      addRunPath(Text, File);
    else if (Entry.getTag() == ELF::DT_FLAGS_1)
      File.IsExecutable |= (Entry.getVal() & ELF::DF_1_PIE) != 0;
  }
  return Error::success();
}

static Expected<LoadedFile> describe(const ElfFile &Opened) {
  const object::ELF64LEFile &Elf = Opened.Object->getELFFile();
  LoadedFile File{Opened.Path, sys::path::filename(Opened.Path).str()};
  File.Machine = Elf.getHeader().e_machine;
  File.IsExecutable = Elf.getHeader().e_type == ELF::ET_EXEC;
  auto Segments = Elf.program_headers();
  if (!Segments)
    return Segments.takeError();
  for (const auto &Each : *Segments)
    if (Each.p_type == ELF::PT_LOAD && (Each.p_flags & ELF::PF_X))
      File.CodeBytes = std::max<uint64_t>(File.CodeBytes, Each.p_filesz);
  sortSymbols(Opened.Object->getDynamicSymbolIterators(), File.Exports,
              File.Imports);
  if (Error Cause = readDynamicSection(Elf, File))
    return Cause;
  return File;
}

Expected<LoadedFile> LoadedFile::read(const std::string &Path) {
  Expected<ElfFile> Opened = ElfFile::open(Path, /*Copy=*/false);
  Expected<LoadedFile> File = Opened ? describe(*Opened) : Opened.takeError();
  if (!File)
    return createFileError(Path, File.takeError());
  return File;
}

/// Like the loader, this passes over a file for another processor.
static std::optional<LoadedFile> findIn(const Words &Folders, StringRef Name,
                                        uint16_t Machine) {
  for (const std::string &Folder : Folders) {
    std::string Path = (Name.starts_with("/") ? "" : Folder + "/") + Name.str();
    if (auto File = expectedToStdOptional(LoadedFile::read(Path));
        File && File->Machine == Machine)
      return File;
  }
  return std::nullopt;
}

Expected<LoadedFiles> LoadedFiles::read(const std::string &Path,
                                        const Words &Folders) {
  LoadedFiles All;
  All.Folders = Folders;
  if (Error Cause = LoadedFile::read(Path).moveInto(All.Files.emplace_back()))
    return Cause;
  Expected<ElfFile> Opened = ElfFile::open(Path, /*Copy=*/false);
  if (!Opened)
    return createFileError(Path, Opened.takeError());
  StringSet<> Undefined, Seen;
  sortSymbols(Opened->Object->symbols(), All.Defined, Undefined);

  std::string Variable = variable("LD_LIBRARY_PATH");
  for (size_t Next = 0; Next < All.Files.size(); ++Next) {
    Words Searched = All.Files[Next].RunPath, Needed = All.Files[Next].Needed;
    append_range(Searched, Folders);
    for (StringRef Folder : split(Variable, ':'))
      Searched.push_back(Folder.empty() ? "." : Folder.str());
    for (const std::string &Name : Needed) {
      if (!Seen.insert(Name).second)
        continue;
      if (auto Library = findIn(Searched, Name, All.program().Machine))
        All.Files.push_back(std::move(*Library));
      else
        All.Missing = Name;
    }
  }
  return All;
}

template <typename Test>
static const LoadedFile *firstOf(ArrayRef<LoadedFile> Files, Test Holds) {
  const LoadedFile *Found = find_if(Files, Holds);
  return Found == Files.end() ? nullptr : Found;
}

const LoadedFile *LoadedFiles::exporterOf(StringRef Symbol) const {
  return firstOf(Files, [&](const LoadedFile &File) {
    return File.Exports.contains(Symbol);
  });
}

const LoadedFile *LoadedFiles::cxxLibrary() const {
  return firstOf(libraries(), std::mem_fn(&LoadedFile::isCxxLibrary));
}

const LoadedFile *LoadedFiles::importerOf(StringRef Symbol) const {
  return firstOf(Files, [&](const LoadedFile &File) {
    return File.Imports.contains(Symbol) && !File.isCLibrary();
  });
}

std::optional<LoadedFile> LoadedFiles::findInstalled(StringRef FileName) const {
  return findIn(Folders, FileName, program().Machine);
}

} // namespace hotweave
