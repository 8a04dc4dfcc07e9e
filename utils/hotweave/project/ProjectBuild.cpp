#include "utils/hotweave/project/ProjectBuild.h"
#include "profile/support/Failure.h"
#include "profile/support/OutputFile.h"
#include "profile/support/Progress.h"
#include "utils/hotweave/link/LinkCommand.h"
#include "utils/hotweave/pipeline/Relink.h"
#include "utils/hotweave/pipeline/Steps.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/project/Diagnosis.h"
#include "utils/hotweave/project/ProgramTraining.h"
#include "utils/hotweave/project/Summary.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include <list>
#include <set>

using namespace llvm;

namespace hotweave {

/// With a smaller share of the recording, a profile would be mostly noise, and
/// would mark as cold much that the program needs when it does run.
static constexpr double SmallestShare = 0.01;

namespace {

class ProjectBuild {
public:
  ProjectBuild(const BuildState &State, const BuildRequest &Request)
      : State(State), Request(Request), Staged(State.Folder + "/staged") {}

  Error build();
  Error optimize();

private:
  bool trains() const { return !Request.Training.Command.empty(); }
  bool measures() const { return !Request.Measuring.Command.empty(); }
  bool needsBaseline() const {
    return trains() || measures() || Request.OnlyPrepares;
  }
  /// What the programs follow in the end.
  std::string finalFolder() const { return trains() ? Staged : State.Profiles; }
  std::string shown(StringRef Path) const {
    return relativeTo(State.Root, Path).str();
  }

  Error checkPrograms() const;
  Words guardedFiles() const;
  Steps plan();
  Error follow(const std::string &Folder);
  Error record(StringRef Suffix);
  Error stageEarlierProfiles() const;
  std::string resultOf(const BuiltProgram &Program, bool IsOptimized) const;
  Error verify() const;
  Error measure() const;
  Error keepProfiles() const;
  void reportOutcome() const;

  const BuildState &State;
  const BuildRequest &Request;
  /// The profiles of this run, until they are kept.
  std::string Staged;
  std::vector<BuiltProgram> Programs;
  /// Those that are worth a profile, as far as is known.
  std::vector<BuiltProgram *> Chosen;
  /// Of the first recording.
  std::map<const BuiltProgram *, double> Shares;
  double TrainingSeconds = 0;
  Transaction *Changes = nullptr;
};

} // namespace

Error ProjectBuild::checkPrograms() const {
  if (Programs.empty() && Request.Tool == BuildTool::Cargo)
    return failure("cargo linked no optimised binary or cdylib; if it took "
                   "them for up to date, remove " +
                   shown(State.Folder));
  if (Programs.empty())
    return failure(explainMissingLinks(State));
  if (Chosen.empty())
    return failure("nothing can be optimised; " + Programs.front().Title +
                   ": " + Programs.front().Obstacle);
  bool Linked = any_of(Programs, [](const BuiltProgram &Program) {
    return any_of(Program.Links, [](auto &Each) { return Each.Link.isNew(); });
  });
  if (!Linked)
    reportNote("the build is up to date and linked nothing; going on with its "
               "earlier links. Clean it first to start afresh");
  return Error::success();
}

Error ProjectBuild::build() {
  if (Error Cause = emptyFolder(Staged))
    return Cause;
  State.setStateVariables(needsBaseline() ? Staged : State.Profiles);
  reportNote("building");
  if (Error Cause = runProgram("the build", Request.Command)) {
    bool MayBeLto = State.UsesLto && Request.Tool != BuildTool::Cargo;
    return failure(toString(std::move(Cause)) +
                   (MayBeLto ? "; if it works with plain clang, clean it and "
                               "try --no-lto"
                             : ""));
  }
  if (Error Cause =
          findPrograms(State, Request.Tree, Request.Tool).moveInto(Programs))
    return Cause;
  for (BuiltProgram &Program : Programs) {
    // A link that has just followed its kept profile need not be repeated.
    for (const BuiltLink &Built : Program.Links)
      if (std::string Lost = Built.Link.lostInput();
          !Lost.empty() && (needsBaseline() || !Built.Link.isNew()))
        Program.Obstacle =
            "the build changed or removed " + shown(Lost) + " after linking";
    if (Program.Obstacle.empty())
      Chosen.push_back(&Program);
  }
  return checkPrograms();
}

Error ProjectBuild::follow(const std::string &Folder) {
  State.setStateVariables(Folder);
  std::vector<std::tuple<BuiltLink *, StringRef, ProfileFiles>> Outdated;
  double Seconds = 0;
  for (BuiltProgram &Program : Programs) {
    ProfileFiles Followed = findProfiles(Folder, Program.Path);
    for (BuiltLink &Built : Program.Links) {
      Expected<bool> Follows = Built.Link.follows(Followed);
      if (!Follows)
        return Follows.takeError();
      if (*Follows || !Program.Obstacle.empty())
        continue;
      Outdated.emplace_back(&Built, Program.Title, Followed);
      Seconds += Built.Link.seconds();
    }
  }
  Progress Links(Seconds, /*SecondsPerUnit=*/1);
  for (auto &[Built, Title, Followed] : Outdated) {
    Links.begin("linking " + Title.str(), Built->Link.seconds());
    if (Error Cause = Built->relink(State, *Changes, Followed))
      return failure(Title + ": " + toString(std::move(Cause)));
  }
  return Error::success();
}

static Expected<std::string> pathToWrite(const std::string &Folder,
                                         const BuiltProgram &Program,
                                         StringRef Suffix) {
  std::string Path = Folder + "/" + Program.ProfileName + Suffix.str();
  if (Error Cause = makeFolder(sys::path::parent_path(Path).str()))
    return Cause;
  return Path;
}

Error ProjectBuild::record(StringRef Suffix) {
  bool IsFirst = Shares.empty();
  if (!IsFirst)
    reportNote("the first training took " + describeDuration(TrainingSeconds));
  auto Start = std::chrono::steady_clock::now();
  auto Recordings = trainPrograms(State, Request.Training, Chosen);
  if (!Recordings)
    return Recordings.takeError();
  TrainingSeconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - Start)
          .count();

  std::vector<BuiltProgram *> Recorded = std::exchange(Chosen, {});
  for (auto [Program, Recording] : zip_equal(Recorded, *Recordings)) {
    Shares.try_emplace(Program, Recording.Share);
    if (IsFirst ? Recording.Share < SmallestShare : Recording.Share == 0) {
      if (Error Cause = removeFile(Staged + "/" + Program->ProfileName +
                                   GuideSuffix.str()))
        return Cause;
      continue;
    }
    Expected<std::string> Path = pathToWrite(Staged, *Program, Suffix);
    if (!Path)
      return Path.takeError();
    if (Error Cause = writeBoundProfile(*Path, std::move(Recording.Counts)))
      return Cause;
    Chosen.push_back(Program);
  }
  return Error::success();
}

/// Makes \p Program's files in \p Folder equal to \p Files.
static Error store(const ProfileFiles &Files, const std::string &Folder,
                   const BuiltProgram &Program) {
  for (const auto &[From, Suffix] : {std::pair(Files.Profile, ProfileSuffix),
                                     std::pair(Files.Guide, GuideSuffix)}) {
    Expected<std::string> To = pathToWrite(Folder, Program, Suffix);
    if (!To)
      return To.takeError();
    if (Error Cause = From.empty() ? removeFile(*To) : copyToOutput(From, *To))
      return Cause;
  }
  return Error::success();
}

/// A program that this training passed over may have had one of its own.
Error ProjectBuild::stageEarlierProfiles() const {
  for (const BuiltProgram &Program : Programs)
    if (!is_contained(Chosen, &Program))
      if (Error Cause = store(findProfiles(State.Profiles, Program.Path),
                              Staged, Program))
        return Cause;
  return Error::success();
}

Error ProjectBuild::keepProfiles() const {
  for (const BuiltProgram *Program : Chosen)
    if (Error Cause = store(findProfiles(Staged, Program->Path), State.Profiles,
                            *Program))
      return Cause;
  return Error::success();
}

std::string ProjectBuild::resultOf(const BuiltProgram &Program,
                                   bool IsOptimized) const {
  if (!Program.Obstacle.empty())
    return "left alone: " + Program.Obstacle;
  if (!trains())
    return IsOptimized ? "optimised" : "left alone: no profile";
  if (is_contained(Chosen, &Program))
    return "optimised";
  std::string Why = Shares.at(&Program) > 0 ? "hardly ran" : "not seen to run";
  return IsOptimized ? "has its earlier profile: " + Why : "left alone: " + Why;
}

Error ProjectBuild::verify() const {
  std::vector<SummaryRow> Rows;
  Error Failures = Error::success();
  bool AnyOptimized = false;
  for (const BuiltProgram &Program : Programs) {
    ProfileFiles Followed;
    if (Program.Obstacle.empty())
      Followed = findProfiles(finalFolder(), Program.Path);
    AnyOptimized |= !Followed.empty();
    SummaryRow Row{Program.Title, resultOf(Program, !Followed.empty())};
    if (Shares.count(&Program))
      Row.Recorded = Shares.at(&Program);
    Row.IsIdle = Followed.empty() && Program.Obstacle.empty() &&
                 Row.Recorded.value_or(0) == 0;
    Failures = joinErrors(std::move(Failures),
                          verifyInto(Row, Program, Followed, Request.MinShare));
    Rows.push_back(std::move(Row));
  }
  printSummary(std::move(Rows), outs());
  outs().flush();
  if (Failures || AnyOptimized)
    return Failures;
  return failure("no profile in " + shown(State.Profiles) +
                 " is named after a program of this build; record some with "
                 "--train");
}

Error ProjectBuild::measure() const {
  std::string Folder = State.Folder + "/measured";
  if (Error Cause = emptyFolder(Folder))
    return Cause;
  std::vector<MeasuredFile> Files;
  for (const BuiltProgram &Program : Programs) {
    if (!Program.Obstacle.empty() ||
        findProfiles(finalFolder(), Program.Path).empty())
      continue;
    for (const BuiltLink &Built : Program.Links) {
      for (const Copy &Each : Built.Copies) {
        if (Each.Type != Copy::Runnable)
          continue;
        Files.push_back({Each.Path, Folder + "/" + utostr(Files.size())});
        if (Error Cause = Each.derive(State, Built.Link.baseline(),
                                      Files.back().Baseline))
          return Cause;
      }
    }
  }
  Expected<Interval> Gain = measureSpeedUp(Request.Measuring, Files, Folder);
  if (!Gain)
    return Gain.takeError();
  outs() << describeSpeedUp(*Gain, Request.Measuring.Rounds) << '\n';
  return emptyFolder(Folder);
}

void ProjectBuild::reportOutcome() const {
  Words Unused = profilesIn(State.Profiles);
  for (const BuiltProgram &Program : Programs) {
    ProfileFiles Kept = findProfiles(State.Profiles, Program.Path);
    erase(Unused, Kept.Profile);
    erase(Unused, Kept.Guide);
    if (Request.OnlyPrepares && Program.Obstacle.empty())
      outs() << formatv("{0} can be recorded, as {1}/{2}{3}\n", Program.Title,
                        shown(State.Profiles), Program.ProfileName,
                        ProfileSuffix);
    for (const BuiltLink &Built : Program.Links)
      for (const Copy &Each : Built.Copies)
        if (Each.Type == Copy::Edited && !Kept.empty() &&
            (needsBaseline() || !Built.Link.isNew()))
          reportWarning("the build edited " + shown(Each.Path) +
                        " after linking, so it was not replaced; to optimise "
                        "it, clean the build and run it from the profiles");
  }
  for (const std::string &Path : Unused)
    reportWarning(shown(Path) + " belongs to no program of this build");
  if (trains())
    outs() << "The profiles are in " << shown(State.Profiles)
           << ". Commit them, and leave out --train to build from them.\n";
}

Steps ProjectBuild::plan() {
  bool Guides = Request.RecordsGuides, Applies = !Request.OnlyPrepares;
  Steps Plan;
  Plan.addIf(needsBaseline(), "checking the baseline",
             [this] { return follow(Staged); });
  Plan.addIf(Guides, "training for the guides",
             [this] { return record(GuideSuffix); });
  Plan.addIf(Guides, "linking with the guides",
             [this] { return follow(Staged); });
  Plan.addIf(trains(), "training", [this] {
    Error Cause = record(ProfileSuffix);
    return Cause ? std::move(Cause) : stageEarlierProfiles();
  });
  Plan.addIf(Applies, "linking with the profiles",
             [this] { return follow(finalFolder()); });
  Plan.addIf(Applies, "verifying", [this] { return verify(); });
  Plan.addIf(measures(), "measuring", [this] { return measure(); });
  Plan.addIf(trains(), "keeping the profiles",
             [this] { return keepProfiles(); });
  return Plan;
}

Words ProjectBuild::guardedFiles() const {
  Words Files;
  for (const BuiltProgram *Program : Chosen) {
    for (const BuiltLink &Built : Program->Links)
      append_range(Files, Built.files());
    if (trains())
      for (StringRef Suffix : {ProfileSuffix, GuideSuffix})
        Files.push_back(fileReplacedBy(State.Profiles + "/" +
                                       Program->ProfileName + Suffix.str()));
  }
  return Files;
}

Error ProjectBuild::optimize() {
  Words Guarded = guardedFiles();
  // A `hotweave optimize` that began before the project had a lock of its own.
  std::list<OutputLock> Locks;
  for (const std::string &Path : std::set(Guarded.begin(), Guarded.end()))
    if (std::string Lock = lockIn(defaultFolderFor(Path));
        sys::fs::exists(Lock))
      if (Error Cause = Locks.emplace_back().take(Lock, shown(Path)))
        return Cause;
  if (Error Cause = Transaction::run(Guarded, [&](Transaction &Begun) {
        Changes = &Begun;
        return plan().run();
      }))
    return Cause;
  reportOutcome();
  return Error::success();
}

Error buildProject(BuildState State, const BuildRequest &Request) {
  if (sys::fs::exists(State.Profiles) && !sys::fs::is_directory(State.Profiles))
    return failure("--profiles takes a folder, and " + State.Profiles +
                   " is none");
  State.Probes = Request.RecordsGuides;
  // These checks find now what would otherwise waste the build.
  if (Request.Training.Command.empty() && !Request.OnlyPrepares)
    if (Error Cause = checkProfiles(State.Profiles).moveInto(State.Probes))
      return Cause;
  if (Error Cause = LinkCommand::inspect({State.Clang, "-lc"}).takeError())
    return Cause;
  OutputLock Lock;
  if (Error Cause = State.open(Lock))
    return Cause;
  if (Request.Tool != BuildTool::Cargo)
    if (Error Cause = State.setCompilerVariables())
      return Cause;
  ProjectBuild Work(State, Request);
  if (Error Cause = Work.build())
    return Cause;
  return Work.optimize();
}

} // namespace hotweave
