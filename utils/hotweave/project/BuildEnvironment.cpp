#include "utils/hotweave/project/BuildEnvironment.h"
#include "profile/support/CacheFiles.h"
#include "profile/support/Messages.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace hotweave {

/// Builds split a variable such as CC at its spaces. So a program whose path
/// has a special character is named without its folder, which is added to PATH.
static std::string nameForVariable(const std::string &Program) {
  StringRef Folder = sys::path::parent_path(Program);
  std::string Search = variable("PATH");
  if (!is_contained(split(Search, ':'), Folder))
    setVariable("PATH", (Search + ":" + Folder).str());
  return isPlainWord(Program) ? Program : sys::path::filename(Program).str();
}

/// Of `CC='ccache gcc -std=gnu11'`, only `gcc` is replaced.
static void replaceCompiler(const char *Variable, StringRef StandIn) {
  std::string Given = variable(Variable);
  StringRef Rest = StringRef(Given).trim();
  Words Parts;
  if (sys::path::filename(Rest.split(' ').first) == "ccache")
    Parts.push_back(Rest.split(' ').first.str());
  Parts.push_back(nameForVariable(installedFile("bin/" + StandIn)));
  if (size_t Flags = Rest.find(" -"); Flags != StringRef::npos)
    Parts.push_back(Rest.substr(Flags + 1).str());
  setVariable(Variable, join(Parts, " "));
  if (!Rest.empty() && !Rest.contains(StandIn))
    reportNote(Twine(Variable) + " was '" + Rest + "'; the build gets '" +
               variable(Variable) + "'");
}

Error setCompilerVariables(const BuildState &State) {
  replaceCompiler("CC", "hotweave-cc");
  replaceCompiler("CXX", "hotweave-c++");
  // GNU's tools read bitcode only through a plugin that may be missing or old.
  for (auto [Variable, Name] : {std::pair{"AR", "llvm-ar"},
                                {"RANLIB", "llvm-ranlib"},
                                {"NM", "llvm-nm"}}) {
    Expected<std::string> Tool = State.findTool(Name);
    if (!Tool)
      return Tool.takeError();
    setVariable(Variable, nameForVariable(*Tool));
  }
  setenv("CMAKE_TOOLCHAIN_FILE",
         installedFile("lib/cmake/Hotweave/ToolsFromEnvironment.cmake").c_str(),
         /*overwrite=*/false);

  // In front of hotweave-cc, ccache sees neither the real compiler nor the
  // added flags. Without LTO those flags change from one round to the next.
  setVariable("CCACHE_NAMESPACE",
              variable("CCACHE_NAMESPACE") + "hotweave-" +
                  contentHash(State.Clang + stampOf(State.Clang) +
                              (State.UsesLto ? "fat" : "native")));
  if (!State.UsesLto)
    setVariable("CCACHE_RECACHE", "1");
  return Error::success();
}

} // namespace hotweave
