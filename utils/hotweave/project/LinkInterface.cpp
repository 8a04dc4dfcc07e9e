#include "utils/hotweave/project/LinkInterface.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/Object/ELFObjectFile.h"

using namespace llvm;
using namespace llvm::object;

namespace hotweave {

/// Each linker adds names of its own: the versions' names, which are absolute
/// symbols, and marks such as `_end`.
static bool isFromInputs(const ELF64LE::Sym &Symbol, StringRef Name) {
  return Symbol.isDefined() && !Symbol.isAbsolute() &&
         Symbol.getBinding() != ELF::STB_LOCAL &&
         !Name.starts_with("__start_") && !Name.starts_with("__stop_") &&
         !is_contained({"_end", "_edata", "__bss_start", "_etext", "__end__",
                        "__bss_start__", "__bss_end__", "_bss_end__"},
                       Name);
}

Expected<LinkInterface> LinkInterface::read(const std::string &Path) {
  auto Opened = ObjectFile::createObjectFile(Path);
  if (!Opened)
    return createFileError(Path, Opened.takeError());
  const auto *File = dyn_cast<ELF64LEObjectFile>(Opened->getBinary());
  if (!File)
    return failure(Path + " is not a 64-bit ELF file");
  Expected<std::vector<VersionEntry>> Versions = File->readDynsymVersions();
  if (!Versions)
    return createFileError(Path, Versions.takeError());

  LinkInterface Result;
  size_t Number = 0;
  for (ELFSymbolRef Each : File->getDynamicSymbolIterators()) {
    VersionEntry Version =
        Number < Versions->size() ? (*Versions)[Number++] : VersionEntry();
    auto Name = expectedToStdOptional(Each.getName());
    auto Symbol =
        expectedToStdOptional(File->getSymbol(Each.getRawDataRefImpl()));
    if (Name && Symbol && (*Symbol)->isUndefined() &&
        Each.getBinding() == ELF::STB_GLOBAL)
      Result.Imports.insert(*Name);
    if (!Name || !Symbol || !isFromInputs(**Symbol, *Name))
      continue;
    std::string Whole = Name->str();
    if (!Version.Name.empty())
      Whole += (Version.IsVerDef ? "@@" : "@") + Version.Name;
    Result.Exports[Whole] = {Name->str(), Version.Name,
                             Each.getBinding() != ELF::STB_GLOBAL};
  }

  const ELF64LEFile &Elf = File->getELFFile();
  if (auto Segments = expectedToStdOptional(Elf.program_headers()))
    Result.HasExecutableStack = any_of(*Segments, [](const auto &Each) {
      return Each.p_type == ELF::PT_GNU_STACK && (Each.p_flags & ELF::PF_X);
    });
  if (auto Entries = expectedToStdOptional(Elf.dynamicEntries()))
    Result.HasTextRelocations = any_of(*Entries, [](const auto &Each) {
      return Each.getTag() == ELF::DT_TEXTREL;
    });
  return Result;
}

Expected<Words> LinkInterface::linkerOptions(bool IsLibrary,
                                             const std::string &Folder) const {
  // These are GNU ld's defaults.
  Words Options = {"-z", "nostart-stop-gc", "--fortran-common",
                   "--no-dependent-libraries"};
  if (HasExecutableStack)
    append_values(Options, "-z", "execstack");
  if (HasTextRelocations)
    append_values(Options, "-z", "notext");

  // In a library, LTO drops the inline functions that each user could compile
  // again, unless they are named as wanted. In an executable, lld overlooks the
  // symbols that only the libraries of its libraries use. The versioned symbols
  // of an executable are copies of libraries' variables.
  std::string Names;
  for (const Export &Each : make_second_range(Exports))
    if (IsLibrary ? Each.IsWeak : Each.Version.empty())
      Names += '"' + Each.Name + (IsLibrary ? "\"\n" : "\";\n");
  if (Names.empty())
    return Options;
  std::string List = Folder + "/exports";
  if (Error Cause = writeFile(List, IsLibrary ? "EXTERN(\n" + Names + ")\n"
                                              : "{\n" + Names + "};\n"))
    return Cause;
  Options.push_back(IsLibrary ? List : "--export-dynamic-symbol-list=" + List);
  return Options;
}

Error LinkInterface::requireSameExports(const LinkInterface &Ours) const {
  for (const std::string &Symbol : make_first_range(Exports))
    if (!Ours.Exports.count(Symbol))
      return failure("with LTO and lld it would not export " + Symbol);
  // Which inline functions remain as weak symbols is the optimiser's choice.
  for (const auto &[Symbol, Each] : Ours.Exports)
    if (!Each.IsWeak && !Exports.count(Symbol))
      return failure("with LTO and lld it would also export " + Symbol);
  return Error::success();
}

} // namespace hotweave
