#include "utils/hotweave/project/BuildSystems.h"
#include "profile/support/CacheFiles.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
namespace path = llvm::sys::path;

namespace hotweave {

static bool isInFolderOfTests(StringRef Path) {
  return any_of(split(Path, '/'), [](StringRef Part) {
    return is_contained({"CMakeScratch", "CMakeTmp", "CompilerIdC",
                         "CompilerIdCXX", "meson-private"},
                        Part);
  });
}

bool isKnownFeatureTest(const ClangCommand &Command, StringRef Directory) {
  return isInFolderOfTests(Directory) || isInFolderOfTests(Command.Output) ||
         any_of(concat<const std::string>(Command.Sources, Command.OtherInputs),
                [](StringRef Path) {
                  return path::filename(Path).starts_with("conftest");
                });
}

/// The `.la` files in \p Folder that list the library \p Name.
static void addLibtoolLibraries(StringRef Folder, StringRef Name,
                                Words &Targets) {
  for (const std::string &Path :
       expectedToStdOptional(listFolder(Folder)).value_or(Words()))
    if (StringRef(Path).ends_with(".la"))
      if (auto Text = MemoryBuffer::getFile(Path);
          Text &&
          (*Text)->getBuffer().contains(("library_names='" + Name).str()))
        Targets.push_back(Path);
}

Words targetsFor(const std::string &Output) {
  Words Targets = {Output};
  StringRef Folder = path::parent_path(Output), Name = path::filename(Output);
  // Make knows nothing of libtool's `.libs`. Its targets lie one folder up: the
  // `.lo` of an object, the `.la` of a library, and a script for a program.
  bool IsHidden = path::filename(Folder) == ".libs";
  if (IsHidden)
    Folder = path::parent_path(Folder);
  if (Name.consume_back(".o")) {
    Targets.push_back((Folder + "/" + Name + ".lo").str());
  } else if (IsHidden) {
    Targets.push_back((Folder + "/" + Name).str());
    addLibtoolLibraries(Folder, Name, Targets);
  }
  erase_if(Targets,
           [](StringRef Path) { return !sys::fs::is_regular_file(Path); });
  return Targets;
}

bool ignoresTimeOf(const std::string &Output, const std::string &Directory) {
  return sys::fs::exists(Directory + "/build.ninja") ||
         StringRef(Output).contains("/.hotweave/cargo/");
}

} // namespace hotweave
