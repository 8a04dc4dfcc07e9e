// `hotweave build` and `hotweave cargo`: optimise a project by its own build
// command.

#include "profile/support/Failure.h"
#include "utils/hotweave/cli/LaunchOptions.h"
#include "utils/hotweave/cli/Subcommand.h"
#include "utils/hotweave/cli/TrainingOptions.h"
#include "utils/hotweave/pipeline/RunSummary.h"
#include "utils/hotweave/project/Cargo.h"
#include "utils/hotweave/project/ProfileFolder.h"
#include "utils/hotweave/project/ProjectBuild.h"
#include "utils/hotweave/support/Files.h"

using namespace llvm;
using namespace hotweave;

static int runBuild(ArrayRef<std::string> Command);
static int runCargo(ArrayRef<std::string> Arguments);

namespace {

constexpr StringLiteral DefaultProfiles = "hotweave-profiles";

struct ProjectOptions : TrainingOptions {
  explicit ProjectOptions(cl::SubCommand &Owner)
      : TrainingOptions(Owner), Launch(Owner),
        Profiles("profiles", cl::sub(Owner), cl::value_desc("folder"),
                 cl::desc("Where the profiles are kept (default: "
                          "hotweave-profiles)")),
        Recordings("recordings", cl::sub(Owner), cl::value_desc("folder"),
                   cl::desc("Update the profiles from these recordings of "
                            "earlier releases")),
        Symbols("symbols", cl::sub(Owner), cl::value_desc("folder"),
                cl::desc("Keep each program here by its build ID, and find "
                         "recorded builds here")),
        Prepare("prepare", cl::sub(Owner),
                cl::desc("Only make a build that can be recorded")),
        Clang("clang", cl::sub(Owner), cl::value_desc("program"),
              cl::desc("The compiler to use (default: this release's)")) {}

  LaunchOptions Launch;
  cl::opt<std::string> Profiles;
  cl::list<std::string> Recordings;
  cl::opt<std::string> Symbols;
  cl::opt<bool> Prepare;
  cl::opt<std::string> Clang;
};

Subcommand Build("build", "Optimise a project by its own build command",
                 runBuild, Subcommand::TakesCommand);
ProjectOptions BuildOptions(Build);
cl::opt<bool> NoLto("no-lto", cl::sub(Build),
                    cl::desc("Do without LTO, and compile again what the "
                             "profile touches"));
cl::opt<std::string>
    Rebuild("rebuild", cl::sub(Build), cl::value_desc("command"),
            cl::desc("Build again with this shell command, if the first "
                     "cannot be repeated"));

Subcommand Cargo("cargo", "The same for Cargo; also 'cargo hotweave'", runCargo,
                 Subcommand::TakesCommand);
ProjectOptions CargoOptions(Cargo);

} // namespace

static Error checkUsage(const ProjectOptions &Options) {
  if (Options.Prepare && (Options.trains() || Options.measures()))
    return failure("--prepare neither trains nor measures");
  if (Options.Prepare && !Options.Report.empty())
    return failure("--prepare makes nothing to report on");
  if (Options.Prepare && Options.gates().any())
    return failure("--prepare makes nothing to check");
  bool Records = Options.trains() || Options.Prepare;
  if (Records && !Options.Recordings.empty())
    return failure("--recordings takes the place of --train and --prepare");
  if (Options.Guided && !Records && Options.Recordings.empty())
    return failure("--guided needs --train, --recordings or --prepare");
  if (Options.Symbols.getNumOccurrences() && Options.Symbols.empty())
    return failure("--symbols takes a folder's name");
  if (NoLto && Options.Launch.isGiven())
    return failure(
        "--launcher needs LTO; without, the build's own jobs compile");
  if (Error Cause = Options.Launch.check())
    return Cause;
  return Options.check();
}

/// An option that is given wins over what the profiles' folder remembers.
static void settle(const ProjectOptions &Options, FolderSettings &Settings,
                   BuildState &State, PipelineRequest &Request) {
  if (NoLto.getNumOccurrences())
    Settings.turn("lto", !NoLto);
  State.UsesLto = Settings.isOn("lto");

  Words Kept = profilesIn(State.Profiles);
  bool Guided = Options.Guided;
  // A training follows the kept guides unless it is told to record new ones.
  if (!Options.Guided.getNumOccurrences())
    Guided = Settings.isOn("guided") && (!Options.trains() || Kept.empty());
  Request.RecordsGuides = Guided && Options.trains();
  Settings.turn("guided",
                Guided || (!Options.Prepare && any_of(Kept, isGuide)));
}

static Error optimize(const ProjectOptions &Options, bool IsCargo,
                      const Words &Given) {
  if (Error Cause = RunSummary::discardEarlier(Options.Json))
    return Cause;
  Expected<std::string> Here = workingDirectory();
  if (!Here)
    return Here.takeError();
  BuildState State;
  if (Error Cause = findClang(Options.Clang).moveInto(State.Clang))
    return Cause;
  Options.Launch.wish().exportToEnvironment();
  BuildCommands Commands;
  if (IsCargo) {
    if (Error Cause = setUpCargo(Given, State, Commands))
      return Cause;
  } else {
    State.Root = Commands.Tree = *Here;
    State.Folder = resolvePath(*Here, StateFolderName);
    Commands.First = Given;
    if (!Rebuild.empty())
      Commands.Later = throughShell(Rebuild);
  }
  State.Profiles = Options.Profiles.empty()
                       ? resolvePath(State.Root, DefaultProfiles)
                       : resolvePath(*Here, Options.Profiles);
  if (Error Cause = checkNotForeign(State.Profiles))
    return Cause;
  Expected<FolderSettings> Settings = FolderSettings::read(State.Profiles);
  if (!Settings)
    return Settings.takeError();
  PipelineRequest Request = Options.request(Options.Prepare);
  append_range(Request.Recordings, Options.Recordings);
  Request.KeepsSymbols = !Options.Symbols.empty();
  if (Request.KeepsSymbols)
    State.Symbols = resolvePath(*Here, Options.Symbols);
  settle(Options, *Settings, State, Request);
  if (IsCargo && !State.UsesLto)
    return failure(FolderSettings::fileIn(State.Profiles) +
                   " has 'lto = no', and Rust is optimised only with LTO");
  return buildProject(std::move(State), Commands, Request, *Settings);
}

static int runBuild(ArrayRef<std::string> Command) {
  if (Command.empty())
    return usageError("build needs '-- BUILD COMMAND...'");
  if (Error Cause = checkUsage(BuildOptions))
    return usageError(toString(std::move(Cause)));
  return exitWith(optimize(BuildOptions, /*IsCargo=*/false, Command));
}

static int runCargo(ArrayRef<std::string> Arguments) {
  if (Error Cause = checkUsage(CargoOptions))
    return usageError(toString(std::move(Cause)));
  return exitWith(optimize(CargoOptions, /*IsCargo=*/true, Arguments));
}
