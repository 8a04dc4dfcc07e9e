#include "utils/hotweave/link/OutputChecks.h"
#include "profile/support/Failure.h"
#include "profile/support/LinkerArguments.h"
#include "profile/support/OutputFile.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <filesystem>

using namespace llvm;

namespace hotweave {

/// The canonical path of a file, whether or not it exists. Empty for a stream.
static std::string placeOf(StringRef Path) {
  std::string File = fileReplacedBy(Path);
  if (File.empty())
    return "";
  std::error_code Cause;
  std::filesystem::path Whole = std::filesystem::absolute(File, Cause);
  Whole = std::filesystem::weakly_canonical(Whole, Cause);
  return Cause ? File : Whole.string();
}

Error checkDistinct(ArrayRef<NamedFile> Written, ArrayRef<NamedFile> Read) {
  StringMap<const NamedFile *> Writers;
  auto Clash = [](const NamedFile &Writer, const NamedFile &Other) {
    return failure(Writer.Role + " would replace " + Other.Role + ", " +
                   Other.Path);
  };
  for (const NamedFile &File : Written) {
    auto [Earlier, IsNew] = Writers.try_emplace(placeOf(File.Path), &File);
    if (!IsNew && !Earlier->first().empty())
      return Clash(File, *Earlier->second);
  }
  Writers.erase("");
  for (const NamedFile &File : Read)
    if (const NamedFile *Writer = Writers.lookup(placeOf(File.Path)))
      return Clash(*Writer, File);
  return Error::success();
}

/// The words that stand alone in the linker's job and name a file. An option's
/// value is left out, since that of `-soname` is often the output's own name.
static std::vector<NamedFile> inputsOf(const LinkCommand &Link) {
  std::vector<NamedFile> Inputs;
  const Words &Job = Link.LinkerJob;
  for (auto [Before, Word] : zip(Job, drop_begin(Job))) {
    bool IsValue =
        !optionName(Before).empty() && Before.find('=') == Before.npos;
    if (sys::fs::is_regular_file(Word) &&
        (!IsValue || (isObjectOrArchive(Word) && Before != "-o")))
      Inputs.push_back({"an input of the link", Word});
  }
  return Inputs;
}

/// Whatever may be a path in the command: sources, scripts, response files,
/// maps.
static std::vector<NamedFile> mentionsIn(const LinkCommand &Link) {
  std::vector<NamedFile> Files;
  auto Add = [&](StringRef Path) {
    if (!Path.empty())
      Files.push_back({"a file that the link names", Path.str()});
  };
  for (StringRef Word : concat<const std::string>(Link.Given, Link.LinkerJob)) {
    Add(Word);
    Add(Word.split('=').second);
    Add(Word.split('@').second);
    if (Word.consume_front("-T"))
      Add(Word);
  }
  return Files;
}

Error checkPlaceFor(const NamedFile &File, StringRef WorkFolder) {
  if (sys::fs::is_directory(File.Path))
    return failure(File.Role + " would replace a folder, " + File.Path);
  std::string Place = placeOf(File.Path);
  if (Place.empty())
    return Error::success();
  // The command does not name the path of a library or of a thin archive's
  // member, so no compiled code may be overwritten.
  file_magic Kind;
  if (!identify_magic(Place, Kind) &&
      is_contained({file_magic::bitcode, file_magic::archive,
                    file_magic::elf_relocatable, file_magic::elf_executable,
                    file_magic::elf_shared_object},
                   file_magic::Impl(Kind)))
    return failure(File.Role + " would replace compiled code, " + File.Path);
  SmallString<128> Work;
  if (!sys::fs::real_path(WorkFolder, Work) &&
      StringRef(Place).starts_with((Work + "/").str()))
    return failure(File.Role + " cannot lie in " + WorkFolder +
                   ", whose files Hotweave replaces");
  if (std::error_code Cause = sys::fs::access(sys::path::parent_path(Place),
                                              sys::fs::AccessMode::Write))
    return createFileError(File.Path, Cause);
  return Error::success();
}

Error checkOutputs(const LinkCommand &Link, StringRef WorkFolder,
                   ArrayRef<NamedFile> Kept, ArrayRef<NamedFile> Read) {
  std::vector<NamedFile> Written = {{"the output", Link.Output}};
  if (Error Cause = checkDistinct(Written, inputsOf(Link)))
    return Cause;
  append_range(Written, Kept);
  if (Error Cause = checkDistinct(Written, Read))
    return Cause;
  if (Error Cause = checkDistinct(Kept, mentionsIn(Link)))
    return Cause;
  for (const NamedFile &File : Kept)
    if (Error Cause = checkPlaceFor(File, WorkFolder))
      return Cause;
  return Error::success();
}

} // namespace hotweave
