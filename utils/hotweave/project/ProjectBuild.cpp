#include "utils/hotweave/project/ProjectBuild.h"
#include "profile/support/CacheFiles.h"
#include "profile/support/Failure.h"
#include "profile/support/Messages.h"
#include "utils/hotweave/link/Watcher.h"
#include "utils/hotweave/pipeline/SummaryTable.h"
#include "utils/hotweave/profiles/fleet/FleetOutcome.h"
#include "utils/hotweave/project/BuildEnvironment.h"
#include "utils/hotweave/project/Diagnosis.h"
#include "utils/hotweave/project/Outdating.h"
#include "utils/hotweave/project/ProfileFolder.h"
#include "utils/hotweave/project/RecordedProfiles.h"
#include "utils/hotweave/project/StagedProfiles.h"
#include "utils/hotweave/project/TreeStates.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace hotweave {
namespace {

class ProjectBuild : public Maker {
public:
  ProjectBuild(BuildState &State, const BuildCommands &Commands,
               const PipelineRequest &Request)
      : State(State), Commands(Commands), Request(Request),
        Builder(State, Commands, Programs), Staged(State, Programs),
        Recorded(State, Programs, Staged), States(State.Folder + "/measured") {}

  bool hasGuides() const override;
  Error guard(function_ref<Error()> Steps) override;
  Error make(Variant Wanted) override;
  std::vector<Program *> programs() override;
  std::vector<const Program *> listedPrograms() override;
  Error readRecordings() override {
    return Recorded.read(Request.Recordings, Remembered.isOn("guided"));
  }
  void listRecordings(json::OStream &Json) const override {
    writeOutcome(Recorded.fleet(), Json);
  }
  Error keepSymbols() override {
    return keepSymbolsOf(Programs, State.Symbols);
  }
  Error whileTraining(function_ref<Error()> Training) override;
  Error summarize() override;
  Expected<Interval> compare(Measurement &Timing) override;
  Expected<Interval> compareWith(const FolderSettings &Other,
                                 Measurement &Timing) override;
  Error keepProfiles() override { return Staged.keep(Remembered); }
  std::string workFolder() const override { return State.Folder; }

  void printAdvice() const;

private:
  /// Whether links follow the staged profiles, and not the kept ones.
  bool stages() const {
    return Request.trains() || Request.OnlyPrepares || Request.usesRecordings();
  }
  const std::string &followed() const {
    return stages() ? Staged.folder() : State.Profiles;
  }
  std::string shown(StringRef Path) const {
    return relativeTo(State.Root, Path).str();
  }
  Error buildFirst(Phase Doing);
  Error awaitOtherRuns();
  Error assignFiles(bool IsFinal);
  Error announce(const FolderSettings &Settings) const;
  Words filesOfBuild() const;

  BuildState &State;
  const BuildCommands &Commands;
  const PipelineRequest &Request;
  BuiltPrograms Programs;
  Rebuilder Builder;
  StagedProfiles Staged;
  RecordedProfiles Recorded;
  TreeStates States;
};

} // namespace

bool ProjectBuild::hasGuides() const {
  if (Request.usesRecordings())
    return Remembered.isOn("guided");
  return !Request.OnlyPrepares && any_of(profilesIn(State.Profiles), isGuide);
}

Error ProjectBuild::guard(function_ref<Error()> Steps) {
  // A run that was killed together with its watcher has left its journal.
  if (Error Cause = Outdating::undo(State))
    return Cause;
  auto CleanUp = [&](bool Succeeded) {
    if (Error Cause = joinErrors(Outdating::undo(State), State.endRounds()))
      return Cause;
    if (!Succeeded && !Commands.IsCargo)
      Builder.outdateUnfinished();
    return Succeeded ? Error::success() : Builder.removeCountingBuilds();
  };
  auto RunSteps = [&](int) {
    Error Failed = Steps();
    // After a failed training, the user gets programs that can be debugged. If
    // this fails too, CleanUp removes them.
    if (std::exchange(State.Counts, false))
      consumeError(Builder.follow(Phase::Building, followed()));
    return Failed;
  };
  return runWatched(RunSteps, CleanUp);
}

/// Waits for any `hotweave optimize` that began on one of the outputs before
/// the project had a lock.
Error ProjectBuild::awaitOtherRuns() {
  for (const BuiltProgram &Program : make_second_range(Programs))
    for (const LinkRecord &Link : Program.Records)
      if (std::string Lock = lockIn(defaultFolderFor(Link.Output));
          sys::fs::exists(Lock))
        if (Error Cause = OutputLock().take(Lock, Program.Title))
          return Cause;
  return Error::success();
}

Error ProjectBuild::buildFirst(Phase Doing) {
  if (!Request.usesRecordings())
    if (Error Cause = Staged.begin(hasGuides() && !Request.RecordsGuides))
      return Cause;
  if (Error Cause = Builder.build(Doing, followed()))
    return Cause;
  if (Programs.empty() && Commands.IsCargo)
    return failure("cargo linked no optimised binary or cdylib; if it took "
                   "them for up to date, remove " +
                   shown(State.Folder));
  if (Programs.empty())
    return failure(explainMissingLinks(State));
  if (all_of(make_second_range(Programs),
             [](const Program &Each) { return !Each.Obstacle.empty(); })) {
    const BuiltProgram &Last =
        *max_element(make_second_range(Programs), [](auto &A, auto &B) {
          return A.Records.back().Time < B.Records.back().Time;
        });
    return failure("nothing can be optimised; " + Last.Title + ": " +
                   Last.Obstacle);
  }
  if (Error Cause = awaitOtherRuns())
    return Cause;
  if (Request.usesRecordings())
    return Recorded.giveOut();
  return stages() ? Staged.nameProfiles() : Error::success();
}

Error ProjectBuild::assignFiles(bool IsFinal) {
  Expected<ProfileChoice> Choice = ProfileChoice::open(State);
  if (!Choice)
    return Choice.takeError();
  for (BuiltProgram &Program : make_second_range(Programs)) {
    // A program that first appears in a later round has no name yet.
    if (Program.ProfileName.empty())
      Program.ProfileName = Program.Path;
    Program.Files = IsFinal ? findProfiles(followed(), Program.Path)
                            : pathsNamed(followed(), Program.ProfileName);
    Program.NameInSettings = findProfileName(followed(), Program.Path);
    Program.Sums = Choice->sums();
  }
  return Error::success();
}

/// Those in the tree, and in any other folder in which the build links.
Words ProjectBuild::filesOfBuild() const {
  std::set<std::string> Folders = {Commands.Tree}, Files;
  for (const BuiltProgram &Program : make_second_range(Programs)) {
    for (const LinkRecord &Link : Program.Records) {
      if (Commands.IsCargo || !Link.Obstacle.empty())
        continue;
      Files.insert(Link.Output);
      if (!isInside(Commands.Tree, Link.Directory) &&
          !isInside(Link.Directory, Commands.Tree))
        Folders.insert(Link.Directory);
    }
  }
  for (const std::string &Folder : Folders)
    for (const std::string &Path : filesUnder(Folder))
      Files.insert(Path);
  return {Files.begin(), Files.end()};
}

/// Lets hotweave-cc see \p Settings, which are kept only by the last step.
Error ProjectBuild::announce(const FolderSettings &Settings) const {
  if (Error Cause = emptyFolder(State.newSettingsFolder()))
    return Cause;
  return Settings.write(State.newSettingsFolder());
}

Error ProjectBuild::make(Variant Wanted) {
  bool IsPlain = Wanted == Variant::Plain;
  bool IsFinal = IsPlain || Wanted == Variant::Optimized;
  bool IsMeasured = IsFinal && Request.measures();
  Phase Doing = IsPlain ? Phase::BuildingPlain : Phase::Building;
  // To learn which files the plain state consists of, the build must write them
  // now, even if they are plain already.
  std::string Since = IsPlain ? timeAsText() : "";

  if (Error Cause = announce(Remembered))
    return Cause;
  if (Error Cause = IsMeasured ? States.beginRound() : Error::success())
    return Cause;
  if (Error Cause = Builder.hasBuilt() ? Staged.label() : buildFirst(Doing))
    return Cause;
  if (IsFinal && stages())
    if (Error Cause = Staged.addEarlierProfiles())
      return Cause;
  // The first build never counts, since it may make files that no later round
  // can have made again.
  bool EndsCounting =
      std::exchange(State.Counts, isCounting(Wanted)) && !State.Counts;
  if (Error Cause = Builder.follow(Doing, followed(), Since))
    return Cause;
  if (Words Left = EndsCounting ? Builder.countingBuilds() : Words();
      !Left.empty())
    return failure("the build did not make " + shown(Left.front()) +
                   " again, so it still counts; give --rebuild a command that "
                   "does, such as 'make clean && make'");
  if (Error Cause = assignFiles(IsFinal))
    return Cause;
  if (!IsMeasured)
    return Error::success();
  return IsPlain ? States.endPlainRound(filesOfBuild())
                 : States.endOptimizedRound();
}

std::vector<Program *> ProjectBuild::programs() {
  std::vector<Program *> All;
  append_range(All, make_pointer_range(make_second_range(Programs)));
  return All;
}

std::vector<const Program *> ProjectBuild::listedPrograms() {
  std::vector<const Program *> Listed;
  for (const BuiltProgram &Each : make_second_range(Programs))
    if (Each.isOptimized() || Each.RecordedShare > 0 || !Each.hasLeftNoTrace())
      Listed.push_back(&Each);
  return Listed;
}

Error ProjectBuild::whileTraining(function_ref<Error()> Training) {
  if (Error Cause = joinErrors(removeFile(State.strayLinkFile()),
                               State.beginRound(Phase::Running, followed())))
    return Cause;
  Error Failed = Training();
  if (auto Stray = MemoryBuffer::getFile(State.strayLinkFile()))
    reportNote("the training command linked " + shown((*Stray)->getBuffer()) +
               "; only what the build command links is recorded");
  return Failed;
}

Error ProjectBuild::summarize() {
  printTable(listedPrograms(), outs());
  outs().flush();
  if (any_of(make_second_range(Programs), std::mem_fn(&Program::isOptimized)))
    return Error::success();
  if (Request.usesRecordings())
    return failure("no program has a usable recording, or a profile in " +
                   shown(State.Profiles));
  return failure("no profile in " + shown(State.Profiles) +
                 " is named after a program of this build; record some with "
                 "--train");
}

Expected<Interval> ProjectBuild::compare(Measurement &Timing) {
  if (Error Cause = State.beginRound(Phase::Running, followed()))
    return Cause;
  return States.compare(Timing, [&](Contender Build) {
    Phase Doing =
        Build == Contender::Baseline ? Phase::BuildingPlain : Phase::Building;
    if (Error Cause = Builder.follow(Doing, followed()))
      return Cause;
    // The round stays, since the measured command may run the build too.
    return assignFiles(/*IsFinal=*/true);
  });
}

Expected<Interval> ProjectBuild::compareWith(const FolderSettings &Other,
                                             Measurement &Timing) {
  auto Rebuild = [&](Contender Build) -> Error {
    if (Error Cause =
            announce(Build == Contender::Baseline ? Other : Remembered))
      return Cause;
    if (Error Cause = Builder.follow(Phase::Building, followed()))
      return Cause;
    return assignFiles(/*IsFinal=*/true);
  };
  TreeStates Both(State.Folder + "/tried");
  for (Contender Build : {Contender::Baseline, Contender::Optimized}) {
    if (Error Cause = Both.beginRound())
      return Cause;
    if (Error Cause = Rebuild(Build))
      return Cause;
    if (Error Cause = Build == Contender::Baseline
                          ? Both.endPlainRound(filesOfBuild())
                          : Both.endOptimizedRound())
      return Cause;
  }
  if (Error Cause = State.beginRound(Phase::Running, followed()))
    return Cause;
  return Both.compare(Timing, Rebuild);
}

void ProjectBuild::printAdvice() const {
  Words Unused = profilesIn(State.Profiles);
  for (const BuiltProgram &Program : make_second_range(Programs)) {
    ProfileFiles Kept = findProfiles(State.Profiles, Program.Path);
    erase(Unused, Kept.Profile);
    erase(Unused, Kept.Guide);
    if (!Request.OnlyPrepares || Program.hasLeftNoTrace())
      continue;
    if (Program.Obstacle.empty())
      outs() << formatv("{0} can be recorded, as {1}/{2}{3}\n", Program.Title,
                        shown(State.Profiles), Program.ProfileName,
                        ProfileSuffix);
    else
      outs() << Program.Title << " is left alone: " << Program.Obstacle << '\n';
  }
  for (const std::string &Path : Unused)
    reportWarning(shown(Path) + " belongs to no program of this build");
  if (Request.trains())
    outs() << "The profiles are in " << shown(State.Profiles)
           << ". Commit them, and leave out --train to build from them.\n";
  else if (any_of(make_second_range(Programs),
                  std::mem_fn(&Program::IsTrained)))
    outs() << "The profiles in " << shown(State.Profiles)
           << " are updated. Commit them.\n";
}

/// Finds now what would otherwise waste the build.
static Error checkBeforehand(const BuildState &State,
                             const PipelineRequest &Request) {
  if (sys::fs::exists(State.Profiles) && !sys::fs::is_directory(State.Profiles))
    return failure("--profiles takes a folder, and " + State.Profiles +
                   " is none");
  Words Kept = profilesIn(State.Profiles);
  bool MayBeEmpty = Request.usesRecordings() && Kept.empty();
  Kept.push_back(State.Profiles);
  for (const std::string &Path : Kept)
    if (Error Cause = checkNotDangling(Path))
      return Cause;
  if (!Request.trains() && !Request.OnlyPrepares && !MayBeEmpty)
    if (Error Cause = checkProfiles(State.Profiles))
      return Cause;
  if (sys::fs::exists(State.Symbols) && !sys::fs::is_directory(State.Symbols))
    return failure("--symbols takes a folder, and " + State.Symbols +
                   " is none");
  return LinkCommand::inspect({State.Clang, "-lc"}).takeError();
}

Error buildProject(BuildState State, const BuildCommands &Commands,
                   const PipelineRequest &Request,
                   const FolderSettings &Settings) {
  if (Error Cause = checkBeforehand(State, Request))
    return Cause;
  ProjectBuild Project(State, Commands, Request);
  Project.Remembered = Settings;
  State.Command = contentHash(join(Commands.First, "\n"));
  State.Probes =
      Request.trains() ? Request.RecordsGuides : Settings.isOn("guided");
  OutputLock Lock;
  if (Error Cause = State.open(Lock))
    return Cause;
  if (!Commands.IsCargo)
    if (Error Cause = setCompilerVariables(State))
      return Cause;
  if (Error Cause = runPipeline(Request, Project))
    return Cause;
  if (Request.OnlyPrepares)
    if (Error Cause = Project.Remembered.write(State.Profiles))
      return Cause;
  Project.printAdvice();
  return Error::success();
}

} // namespace hotweave
