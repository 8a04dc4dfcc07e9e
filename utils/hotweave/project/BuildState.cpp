#include "utils/hotweave/project/BuildState.h"
#include "profile/support/Failure.h"
#include "profile/support/Messages.h"
#include "profile/support/OutputFile.h"
#include "utils/hotweave/pipeline/Relink.h"
#include "utils/hotweave/project/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include <unistd.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace hotweave {

static constexpr const char *StateVariable = "HOTWEAVE_STATE",
                            *ProfilesVariable = "HOTWEAVE_PROFILES";

static std::string variable(StringRef Name) {
  return sys::Process::GetEnv(Name).value_or("");
}

static void setVariable(const char *Name, const std::string &Value) {
  setenv(Name, Value.c_str(), /*overwrite=*/true);
}

Expected<std::string> findClang(StringRef Preferred) {
  std::string Versioned = "clang-" + utostr(LLVM_VERSION_MAJOR);
  ErrorOr<std::string> Found =
      sys::findProgramByName(Preferred.empty() ? Versioned : Preferred);
  if (!Found && Preferred.empty())
    Found = sys::findProgramByName("clang");
  SmallString<128> Path(Found ? *Found : "");
  if (!Found || !fs::can_execute(Path) || fs::make_absolute(Path))
    return failure("cannot run '" +
                   (Preferred.empty() ? Versioned : Preferred) +
                   "': no such program");
  return std::string(Path);
}

std::string installedFile(const Twine &Path) {
  std::string Self = ownExecutable();
  return (sys::path::parent_path(sys::path::parent_path(Self)) + "/" + Path)
      .str();
}

static std::optional<uint32_t> ownerOf(const std::string &Path) {
  fs::file_status Status;
  if (fs::status(Path, Status))
    return std::nullopt;
  return Status.getUser();
}

/// The settings name a program to run, so a stranger's, in /tmp say, are passed
/// over.
static std::string stateFolderAbove(const std::string &Directory) {
  for (StringRef Above = Directory; !Above.empty();
       Above = sys::path::parent_path(Above)) {
    std::string Folder = (Above + "/" + StateFolderName).str();
    std::optional<uint32_t> Owner = ownerOf(Folder + "/settings");
    SmallString<128> Real;
    if (Owner && (Owner == geteuid() || Owner == ownerOf(Directory)) &&
        !fs::real_path(Folder, Real))
      return std::string(Real);
  }
  return "";
}

Expected<BuildState> BuildState::find(const std::string &Directory) {
  BuildState State;
  State.Folder = variable(StateVariable);
  if (State.Folder.empty())
    State.Folder = stateFolderAbove(Directory);
  else if (!fs::exists(State.settingsFile()))
    return failure("the build has removed " + State.Folder +
                   "; clean the tree before 'hotweave build', not within it");
  Fields Settings;
  if (!State.Folder.empty())
    if (Error Cause = Fields::read(State.settingsFile()).moveInto(Settings))
      return Cause;
  if (Error Cause = findClang(Settings.one("clang")).moveInto(State.Clang))
    return Cause;
  if (State.Folder.empty()) {
    State.IsWritable = false;
    return State;
  }

  State.UsesLto = Settings.one("lto") != "0";
  State.Probes = Settings.one("probes") == "1";
  State.Root = sys::path::parent_path(State.Folder);
  State.Profiles = variable(ProfilesVariable);
  if (State.Profiles.empty())
    State.Profiles = resolvePath(State.Root, Settings.one("profiles"));
  // What a copied tree remembers is the original's, until open() clears it.
  State.IsWritable = Settings.one("folder") == State.Folder &&
                     ownerOf(State.Folder) == geteuid();
  if (Settings.one("folder") == State.Folder)
    State.Root = Settings.one("root");
  return State;
}

Error lockProjectOf(const std::string &Output, OutputLock &Lock) {
  SmallString<128> Place(Output);
  if (std::error_code Cause = fs::make_absolute(Place))
    return createFileError(Output, Cause);
  std::string Folder = stateFolderAbove(sys::path::parent_path(Place).str());
  // A project's own rules may run `optimize`.
  if (Folder.empty() || ownerOf(Folder) != geteuid() ||
      OutputLock::isHeldAbove(lockIn(Folder)))
    return Error::success();
  return Lock.take(lockIn(Folder), Output);
}

Error BuildState::open(OutputLock &Lock) const {
  // A build that ran from another folder has left it; see markDirectory().
  if (fs::is_symlink_file(Folder))
    if (Error Cause = removeFile(Folder))
      return Cause;
  if (Error Cause = makeFolder(Folder))
    return Cause;
  if (Error Cause = Lock.take(lockIn(Folder), Root))
    return Cause;
  if (Error Cause = writeOutput(Folder + "/.gitignore", [](raw_ostream &Out) {
        Out << "*\n";
        return Error::success();
      }))
    return Cause;

  Fields Settings;
  Settings["folder"] = {Folder};
  Settings["root"] = {Root};
  Settings["profiles"] = {
      relativeTo(sys::path::parent_path(Folder), Profiles).str()};
  Settings["clang"] = {Clang};
  Settings["lto"] = {utostr(UsesLto)};
  Settings["probes"] = {utostr(Probes)};
  // Links that were made elsewhere, or in another way, cannot be repeated.
  Fields Earlier =
      expectedToStdOptional(Fields::read(settingsFile())).value_or(Fields());
  bool Continues = all_of(Words{"folder", "clang", "lto"}, [&](auto &Name) {
    return Earlier.one(Name) == Settings.one(Name);
  });
  for (const std::string &Part : {linksFolder(), compilationsFolder()})
    if (Error Cause = Continues ? makeFolder(Part) : emptyFolder(Part))
      return Cause;
  return Settings.write(settingsFile());
}

Expected<Words> BuildState::compileFlags() const {
  if (UsesLto)
    return Words{"--start-no-unused-arguments", "-flto=thin",
                 "--end-no-unused-arguments"};
  FlagRequest Request;
  Request.For = Host::Compile;
  Request.Probes = Probes;
  return prepareFlags(Request);
}

Expected<std::string> BuildState::findTool(StringRef Name) const {
  Expected<std::string> Path =
      outputOf({Clang, "-print-prog-name=" + Name.str()});
  if (Path && !fs::can_execute(*Path))
    return failure(Name + " is missing: apt install llvm-" +
                   Twine(LLVM_VERSION_MAJOR));
  return Path;
}

/// Builds split such a variable at its spaces, so an awkward path goes by way
/// of PATH.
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

Error BuildState::setCompilerVariables() const {
  replaceCompiler("CC", "hotweave-cc");
  replaceCompiler("CXX", "hotweave-c++");
  // GNU's tools read bitcode only through a plugin that may be missing or old.
  for (auto [Variable, Name] : {std::pair{"AR", "llvm-ar"},
                                {"RANLIB", "llvm-ranlib"},
                                {"NM", "llvm-nm"}}) {
    Expected<std::string> Tool = findTool(Name);
    if (!Tool)
      return Tool.takeError();
    setVariable(Variable, nameForVariable(*Tool));
  }
  setenv("CMAKE_TOOLCHAIN_FILE",
         installedFile("lib/cmake/Hotweave/ToolsFromEnvironment.cmake").c_str(),
         /*overwrite=*/false);

  // In front of hotweave-cc, ccache sees neither the real compiler nor the
  // added flags. A hit would also hide a command that has to be run again.
  Expected<Words> Flags = compileFlags();
  if (!Flags)
    return Flags.takeError();
  setVariable("CCACHE_NAMESPACE",
              variable("CCACHE_NAMESPACE") + "hotweave-" +
                  digestOf(Clang + stampOf(Clang) + join(*Flags, " ")));
  if (!UsesLto)
    setVariable("CCACHE_RECACHE", "1");
  return Error::success();
}

void BuildState::setStateVariables(const std::string &Staged) const {
  setVariable(StateVariable, Folder);
  setVariable(ProfilesVariable, Staged);
}

void BuildState::markDirectory(const std::string &Directory) const {
  // If it is there already, or cannot be made, only later links lose by it.
  if (stateFolderAbove(Directory).empty())
    std::ignore = fs::create_link(Folder, Directory + "/" + StateFolderName);
}

static bool affectsCompiler(StringRef Assignment) {
  return is_contained({"CCC_OVERRIDE_OPTIONS", "COMPILER_PATH", "CPATH",
                       "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH", "LIBRARY_PATH",
                       "PWD", "SOURCE_DATE_EPOCH"},
                      Assignment.split('=').first);
}

Words compilerEnvironment() {
  Words Chosen;
  for (char **Each = environ; *Each; ++Each)
    if (affectsCompiler(*Each))
      Chosen.push_back(*Each);
  return Chosen;
}

Surroundings surroundingsOf(const std::string &Directory,
                            const Words &Remembered) {
  Surroundings Around;
  Around.Directory = Directory;
  Around.Environment = Remembered;
  for (char **Each = environ; *Each; ++Each)
    if (!affectsCompiler(*Each))
      Around.Environment->push_back(*Each);
  return Around;
}

} // namespace hotweave
