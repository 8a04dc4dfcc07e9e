#include "utils/hotweave/project/BuildState.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/link/Relink.h"
#include "utils/hotweave/project/Fields.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include <unistd.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace hotweave {

static constexpr const char *StateVariable = "HOTWEAVE_STATE";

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

std::string timeAsText() {
  auto Now = std::chrono::system_clock::now().time_since_epoch();
  return formatv("{0:x-16}", uint64_t(Now.count()));
}

/// Whether \p Path belongs to another user, or is a link to what does.
static bool isForeign(const std::string &Path) {
  return any_of(std::array{false, true}, [&](bool Follow) {
    fs::file_status Status;
    return !fs::status(Path, Status, Follow) && Status.getUser() != geteuid();
  });
}

/// Whether only this user can have written the settings in \p Folder.
static bool isTrusted(const std::string &Folder) {
  ErrorOr<fs::perms> Access = fs::getPermissions(Folder);
  std::string Settings = Folder + "/settings";
  return Access && !(*Access & fs::others_write) && !isForeign(Folder) &&
         fs::exists(Settings) && !isForeign(Settings);
}

/// The nearest trusted folder. \p Foreign gets the last other user's on the
/// way.
static std::string stateFolderAbove(const std::string &Directory,
                                    std::string *Foreign = nullptr) {
  for (StringRef Above = Directory; !Above.empty();
       Above = sys::path::parent_path(Above)) {
    std::string Folder = (Above + "/" + StateFolderName).str();
    SmallString<128> Real;
    if (isTrusted(Folder) && !fs::real_path(Folder, Real))
      return std::string(Real);
    if (Foreign && isForeign(Folder))
      *Foreign = Folder;
  }
  return "";
}

static std::string roundFileIn(const std::string &Folder) {
  return Folder + "/round";
}

/// A round's file that a killed run has left is ignored.
static void readRound(BuildState &State) {
  State.Followed = State.Profiles;
  Fields Round = Fields::read(roundFileIn(State.Folder));
  if (Round.empty() || !OutputLock::isHeld(lockIn(State.Folder)))
    return;
  State.Doing = Phase(strtol(Round.one("phase").c_str(), nullptr, 10));
  State.Counts = Round.one("counts") == "1";
  State.Followed = Round.one("profiles");
  State.Round = Round.one("time");
}

Expected<BuildState> BuildState::find(const std::string &Directory) {
  BuildState State;
  std::string Named = variable(StateVariable);
  if (Named.empty())
    State.Folder = stateFolderAbove(Directory, &State.ForeignFolder);
  else if (isForeign(Named))
    State.ForeignFolder = Named;
  else if (isTrusted(Named))
    State.Folder = Named;
  else
    return failure("the build has removed " + Named +
                   "; clean the tree before 'hotweave build', not within it");
  Fields Settings =
      State.Folder.empty() ? Fields() : Fields::read(State.settingsFile());
  if (Error Cause = findClang(Settings.one("clang")).moveInto(State.Clang))
    return Cause;
  // The links that a copied tree remembers are the original's, until open()
  // clears them.
  State.IsWritable =
      !State.Folder.empty() && Settings.one("folder") == State.Folder;
  if (State.Folder.empty())
    return State;

  State.UsesLto = Settings.one("lto") != "0";
  State.Probes = Settings.one("probes") == "1";
  State.Command = Settings.one("command");
  State.Symbols = State.IsWritable ? Settings.one("symbols") : "";
  State.Root = sys::path::parent_path(State.Folder);
  State.Profiles = resolvePath(State.Root, Settings.one("profiles"));
  if (State.IsWritable)
    State.Root = Settings.one("root");
  readRound(State);
  return State;
}

Error lockProjectOf(const std::string &Output, OutputLock &Lock) {
  std::string Folder =
      stateFolderAbove(sys::path::parent_path(absolutePath(Output)).str());
  // A project's own rules may run `optimize`.
  if (Folder.empty() || OutputLock::isHeldAbove(lockIn(Folder)))
    return Error::success();
  return Lock.take(lockIn(Folder), Output);
}

static Error makePrivateFolder(const std::string &Folder) {
  if (isForeign(Folder))
    return failure(Folder + " belongs to another user; remove it, or build as "
                            "that user");
  // A build that ran from another folder has left the link; see
  // markDirectory().
  if (fs::is_symlink_file(Folder))
    if (Error Cause = removeFile(Folder))
      return Cause;
  std::error_code Cause =
      fs::create_directory(Folder, /*IgnoreExisting=*/true, fs::owner_all);
  if (!Cause)
    Cause = fs::setPermissions(Folder, fs::owner_all);
  return errorAt(Folder, Cause);
}

Error BuildState::open(OutputLock &Lock) {
  if (Error Cause = makePrivateFolder(Folder))
    return Cause;
  if (Error Cause = Lock.take(lockIn(Folder), Root))
    return Cause;
  if (Error Cause = writeFile(Folder + "/.gitignore", "*\n"))
    return Cause;

  Fields Settings;
  Settings["format"] = {"2"};
  Settings["folder"] = {Folder};
  Settings["root"] = {Root};
  Settings["profiles"] = {
      relativeTo(sys::path::parent_path(Folder), Profiles).str()};
  Settings["clang"] = {Clang};
  Settings["symbols"] = {Symbols};
  Settings["command"] = {Command};
  Settings["lto"] = {utostr(UsesLto)};
  Settings["probes"] = {utostr(Probes)};
  // Links that were made elsewhere, or in another way, are forgotten.
  Fields Earlier = Fields::read(settingsFile());
  bool Continues =
      all_of(Words{"format", "folder", "clang", "lto"}, [&](auto &Name) {
        return Earlier.one(Name) == Settings.one(Name);
      });
  for (const std::string &Part : {linksFolder(), compilationsFolder()})
    if (Error Cause = Continues ? makeFolder(Part) : emptyFolder(Part))
      return Cause;
  if (Error Cause = emptyFolder(sumsFolder()))
    return Cause;
  setVariable(StateVariable, Folder);
  return Settings.write(settingsFile());
}

Error BuildState::beginRound(Phase Next, const std::string &FollowedFolder) {
  Doing = Next;
  Followed = FollowedFolder;
  Round = timeAsText();
  Fields Record;
  Record["phase"] = {itostr(int(Doing))};
  Record["counts"] = {utostr(Counts)};
  Record["profiles"] = {Followed};
  Record["time"] = {Round};
  return Record.write(roundFileIn(Folder));
}

Error BuildState::endRounds() {
  Doing = Phase::Idle;
  Counts = false;
  Followed = Profiles;
  Round.clear();
  return removeFile(roundFileIn(Folder));
}

Expected<std::string> BuildState::findTool(StringRef Name) const {
  Expected<std::string> Path =
      outputOf({Clang, "-print-prog-name=" + Name.str()});
  if (Path && !fs::can_execute(*Path))
    return failure(Name + " is missing: apt install llvm-" +
                   Twine(LLVM_VERSION_MAJOR));
  return Path;
}

void BuildState::markDirectory(const std::string &Directory) const {
  // A link in a shared folder such as /tmp, or above the tree, would also catch
  // the builds of other projects.
  ErrorOr<fs::perms> Access = fs::getPermissions(Directory);
  if (!Access || (*Access & fs::others_write) || isInside(Directory, Root))
    return;
  // A failure is ignored. It only means that a later link there, outside
  // `hotweave build`, finds no profile.
  if (stateFolderAbove(Directory).empty())
    std::ignore = fs::create_link(Folder, Directory + "/" + StateFolderName);
}

} // namespace hotweave
