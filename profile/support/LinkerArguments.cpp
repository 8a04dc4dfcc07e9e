#include "profile/support/LinkerArguments.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace hotweave {

Expected<Words> expandResponseFiles(ArrayRef<std::string> Command) {
  BumpPtrAllocator Memory;
  SmallVector<const char *> Expanded;
  for (const std::string &Word : Command)
    Expanded.push_back(Word.c_str());
  if (Error Cause = cl::ExpansionContext(Memory, cl::TokenizeGNUCommandLine)
                        .expandResponseFiles(Expanded))
    return Cause;
  return Words(Expanded.begin(), Expanded.end());
}

StringRef optionName(StringRef Word) {
  return Word.starts_with("-") ? Word.ltrim('-').split('=').first : "";
}

Words optionValues(const Words &Command, StringRef Name) {
  Words Values;
  for (size_t I = 0; I < Command.size(); ++I) {
    StringRef Word = Command[I];
    if (optionName(Word) != Name)
      continue;
    if (Word.contains('='))
      Values.push_back(Word.split('=').second.str());
    else if (I + 1 < Command.size())
      Values.push_back(Command[++I]);
  }
  return Values;
}

StringRef lastOption(const Words &Command, ArrayRef<StringRef> Names) {
  for (StringRef Word : reverse(Command))
    if (is_contained(Names, optionName(Word)))
      return Word;
  return "";
}

/// The value of the option at \p Position, if that is \p Short or \p Long. The
/// value of a short option follows it at once, or is the next word.
static std::optional<StringRef> valueAt(const Words &Command, size_t Position,
                                        StringRef Short, StringRef Long) {
  StringRef Word = Command[Position];
  if (optionName(Word) == Long && Word.contains('='))
    return Word.split('=').second;
  if (Word == Short || optionName(Word) == Long)
    return Position + 1 < Command.size() ? StringRef(Command[Position + 1])
                                         : "";
  if (Word.consume_front(Short))
    return Word;
  return std::nullopt;
}

static Words valuesOf(const Words &Command, StringRef Short, StringRef Long) {
  Words Values;
  for (size_t I = 0; I < Command.size(); ++I)
    if (std::optional<StringRef> Value = valueAt(Command, I, Short, Long))
      Values.push_back(Value->str());
  return Values;
}

std::string linkerOutput(const Words &Command) {
  // As in GNU ld, a long option that starts with `o` needs two dashes. Only the
  // values of `-mllvm` can be mistaken for `-oFILE`.
  std::string Output;
  for (size_t I = 0; I < Command.size(); ++I)
    if (optionName(Command[I]) == "mllvm" && !is_contained(Command[I], '='))
      ++I;
    else if (std::optional<StringRef> Value =
                 valueAt(Command, I, "-o", "output"))
      Output = *Value;
  return Output;
}

bool linksSharedLibrary(const Words &Command) {
  return !lastOption(Command, {"shared", "Bshareable"}).empty();
}

bool stripsSymbols(StringRef Word) {
  return Word == "-s" || optionName(Word) == "strip-all";
}

void passToLinker(Words &Flags, const Words &Arguments) {
  // `-Wl,` would cut a path at its commas.
  auto HasComma = [](StringRef Each) { return Each.contains(','); };
  if (!Arguments.empty() && none_of(Arguments, HasComma))
    return Flags.push_back("-Wl," + join(Arguments, ","));
  for (const std::string &Argument : Arguments)
    append_values(Flags, "-Xlinker", Argument);
}

bool isObjectOrArchive(StringRef Path) {
  file_magic Kind;
  return sys::fs::is_regular_file(Path) && !identify_magic(Path, Kind) &&
         (Kind == file_magic::bitcode || Kind == file_magic::archive ||
          Kind == file_magic::elf_relocatable);
}

/// The paths that the linker tries for `-lNAME`, in its order.
static Words candidatesFor(StringRef Name, const Words &Folders,
                           bool IsStatic) {
  Words Files = {("lib" + Name + ".a").str()}, Paths;
  if (Name.consume_front(":"))
    Files = {Name.str()};
  else if (!IsStatic)
    Files.insert(Files.begin(), ("lib" + Name + ".so").str());
  for (StringRef Folder : Folders)
    for (StringRef File : Files)
      Paths.push_back((Folder + "/" + File).str());
  return Paths;
}

Words libraryFoldersIn(const Words &Command) {
  return valuesOf(Command, "-L", "library-path");
}

Words objectsAndArchivesIn(const Words &Command) {
  Words Folders = libraryFoldersIn(Command), Inputs;
  bool IsStatic = false;
  for (size_t I = 0; I < Command.size(); ++I) {
    StringRef Option = optionName(Command[I]);
    if (Option.empty() && isObjectOrArchive(Command[I]))
      Inputs.push_back(Command[I]);
    else if (is_contained({"Bstatic", "dn", "non_shared", "static"}, Option))
      IsStatic = true;
    else if (is_contained({"Bdynamic", "call_shared", "dy"}, Option))
      IsStatic = false;
    std::optional<StringRef> Name = valueAt(Command, I, "-l", "library");
    if (!Name)
      continue;
    Words Paths = candidatesFor(*Name, Folders, IsStatic);
    auto Found =
        find_if(Paths, [](StringRef Path) { return sys::fs::exists(Path); });
    if (Found != Paths.end() && isObjectOrArchive(*Found))
      Inputs.push_back(*Found);
  }
  return Inputs;
}

Words possibleArchives(const Words &Command) {
  Words Folders = libraryFoldersIn(Command), Paths;
  for (StringRef Name : valuesOf(Command, "-l", "library"))
    append_range(Paths, candidatesFor(Name, Folders, /*IsStatic=*/true));
  return Paths;
}

} // namespace hotweave
