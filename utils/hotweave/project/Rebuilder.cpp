#include "utils/hotweave/project/Rebuilder.h"
#include "profile/binding/BlockMap.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/link/Watcher.h"
#include "utils/hotweave/project/BuildSystems.h"
#include "utils/hotweave/project/Outdating.h"
#include "utils/hotweave/project/ProfileFolder.h"
#include "utils/hotweave/support/Files.h"

using namespace llvm;

namespace hotweave {

static constexpr unsigned MostAttempts = 2;

static bool exists(const std::string &Path) { return sys::fs::exists(Path); }

Error Rebuilder::run(const Twine &What, const Words &Command) {
  // Each run is a round of its own; see LinkRecord::begin().
  if (Error Cause = State.beginRound(State.Doing, State.Followed))
    return Cause;
  Error Failed = runAttended(What, Command);
  if (Error Cause = joinErrors(std::move(Failed), Outdating::undo(State)))
    return Cause;
  for (LinkRecord &Link : LinkRecord::readAll(State)) {
    if (Link.Round != State.Round)
      continue;
    if (!Commands.IsCargo && Link.Obstacle.empty() && exists(Link.Output))
      State.markDirectory(Link.Directory);
    Link.WasMoved = !exists(Link.Output);
    if (Error Cause = Link.save())
      return Cause;
  }
  readPrograms(State, Commands.FindTitle, Programs);
  return Error::success();
}

bool Rebuilder::hasProfile(const BuiltProgram &Program) const {
  return !findProfiles(State.Followed, Program.Path).empty();
}

/// Whether the present build command has ever linked it. If only an earlier
/// command has, this one cannot be expected to link it again.
bool Rebuilder::belongsToCommand(const BuiltProgram &Program) const {
  return Program.IsTrained || any_of(Program.Records, [&](auto &Link) {
           return Link.Command == State.Command;
         });
}

Error Rebuilder::build(Phase Doing, const std::string &Folder) {
  HasBuilt = true;
  if (Error Cause = State.beginRound(Doing, Folder))
    return Cause;
  if (Error Cause = run("the build", Commands.First))
    return failure(toString(std::move(Cause)) +
                   (State.UsesLto && !Commands.IsCargo
                        ? "; if it works with plain clang, clean it and try "
                          "--no-lto"
                        : ""));
  // An earlier run's output that is missing has been cleaned away, unless that
  // run's build moved it.
  for (const BuiltProgram &Program : make_second_range(Programs))
    if (!Program.wasLinkedSince(Start) && !Program.hasOutput() &&
        (Program.hasLeftNoTrace() || !Program.Records.front().WasMoved))
      for_each(Program.Records, std::mem_fn(&LinkRecord::forget));
  readPrograms(State, Commands.FindTitle, Programs);
  return Error::success();
}

static bool isOutdated(const Compilation &Made, const ProfileChoice &Choice) {
  return !Made.Follows.empty() &&
         Made.Follows != Choice.forSources(Made.Source).Digest;
}

Expected<bool> Rebuilder::follows(const BuiltProgram &Program,
                                  const ProfileChoice &Choice) const {
  Expected<Following> Wanted = Choice.forLink(Program.Path);
  if (!Wanted)
    return Wanted.takeError();
  return all_of(Program.Records, [&](const LinkRecord &Link) {
    return Link.Follows == Wanted->Digest &&
           none_of(Link.Compilations, [&](const Compilation &Made) {
             return isOutdated(Made, Choice);
           });
  });
}

/// Whether something other than its recorded links has written its output.
static bool wasReplaced(const BuiltProgram &Program) {
  return any_of(Program.Links, [&](const LinkedFile &Link) {
    std::string Found = buildIdOf(Link.Output);
    return !Found.empty() && none_of(Program.Links, [&](auto &Other) {
      return buildIdOf(Other.Binary) == Found;
    });
  });
}

Expected<std::vector<BuiltProgram *>>
Rebuilder::findOutdated(const ProfileChoice &Choice,
                        const std::string &Since) const {
  std::vector<BuiltProgram *> Outdated;
  for (BuiltProgram &Program : make_second_range(Programs)) {
    bool HasProfile = hasProfile(Program);
    if (!HasProfile && (!Program.Obstacle.empty() || Program.hasLeftNoTrace()))
      continue;
    Expected<bool> Follows = follows(Program, Choice);
    if (!Follows)
      return Follows.takeError();
    bool IsTooOld = HasProfile && !Program.wasLinkedSince(Since);
    unsigned Allowed = belongsToCommand(Program) ? MostAttempts : 1;
    if ((!*Follows || IsTooOld || wasReplaced(Program)) &&
        Program.FailedAttempts < Allowed)
      Outdated.push_back(&Program);
  }
  return Outdated;
}

/// Returns false if there is no such file any more.
static bool outdateOutput(const std::string &Output,
                          const std::string &Directory, bool IsLastAttempt,
                          Outdating &Changes) {
  for (const std::string &Target : targetsFor(Output))
    Changes.makeOld(Target);
  if (IsLastAttempt || ignoresTimeOf(Output, Directory))
    Changes.setAside(Output);
  return exists(Output);
}

/// Makes one of the link's inputs new: an object if \p MayBeObject and there is
/// one, since that costs no compilation, and otherwise a source.
static void outdateInput(const LinkRecord &Link, bool MayBeObject,
                         Outdating &Changes) {
  Words Inputs;
  if (MayBeObject)
    for (const std::string &Object : Link.Objects)
      if (isInside(Link.Directory, Object))
        Inputs.push_back(Object);
  append_range(Inputs, Link.Sources);
  for (const Compilation &Made : Link.Compilations)
    Inputs.push_back(Made.Source);
  if (auto Found = find_if(Inputs, exists); Found != Inputs.end())
    for (const std::string &Target : targetsFor(*Found))
      Changes.makeNew(Target);
}

void Rebuilder::outdate(const BuiltProgram &Program,
                        const ProfileChoice &Choice, Outdating &Changes) const {
  bool IsLast = Program.FailedAttempts + 1 == MostAttempts;
  for (const LinkRecord &Link : Program.Records) {
    if (!outdateOutput(Link.Output, Link.Directory, IsLast, Changes) || IsLast)
      outdateInput(Link, /*MayBeObject=*/!IsLast, Changes);
    for (const Compilation &Made : Link.Compilations)
      if (isOutdated(Made, Choice) &&
          (!outdateOutput(Made.Object, Made.Directory, IsLast, Changes) ||
           IsLast))
        Changes.makeNew(Made.Source);
  }
}

Error Rebuilder::attempt(ArrayRef<BuiltProgram *> Outdated,
                         const ProfileChoice &Choice) {
  Outdating Changes(State);
  Words Paths, Outputs;
  for (const BuiltProgram *Program : Outdated) {
    // If the build has moved an output, the kept binary has about its time.
    for (const LinkedFile &Link : Program->Links)
      Outputs.push_back(exists(Link.Output) ? Link.Output : Link.Binary);
    outdate(*Program, Choice, Changes);
    Paths.push_back(Program->Path);
  }
  waitBeforeReplacing(Outputs);
  if (Error Cause = Changes.apply())
    return Cause;
  std::string Before = timeAsText();
  bool Repeats = Commands.Later.empty();
  if (Error Cause = run(Repeats ? "repeating the build command" : "--rebuild",
                        Repeats ? Commands.First : Commands.Later))
    return failure(toString(std::move(Cause)) +
                   (Repeats && !Commands.IsCargo
                        ? "; if it cannot be run twice, give the command that "
                          "builds again with --rebuild"
                        : ""));

  for (const std::string &Path : Paths) {
    auto Found = Programs.find(Path);
    if (Found == Programs.end())
      continue;
    BuiltProgram &Program = Found->second;
    Expected<bool> Follows = follows(Program, Choice);
    if (!Follows)
      return Follows.takeError();
    if (!*Follows || !Program.wasLinkedSince(Before) || wasReplaced(Program))
      ++Program.FailedAttempts;
  }
  return Error::success();
}

Error Rebuilder::judge(const ProfileChoice &Choice) {
  Error Failures = Error::success();
  for (BuiltProgram &Program : make_second_range(Programs)) {
    Expected<bool> Follows = follows(Program, Choice);
    if (!Follows)
      return joinErrors(std::move(Failures), Follows.takeError());
    if (*Follows && Program.Obstacle.empty())
      continue;
    bool IsInUse = Program.hasOutput() || Program.wasLinkedSince(Start) ||
                   Program.IsTrained;
    if (hasProfile(Program) && belongsToCommand(Program) && IsInUse)
      Failures = joinErrors(
          std::move(Failures),
          failure(Program.Title + " was not linked with its profile: " +
                  (Program.Obstacle.empty()
                       ? "the build did not make it again when it was out of "
                         "date; give --rebuild a command that does, such as "
                         "'make clean && make'"
                       : Program.Obstacle)));
    else if (Program.Obstacle.empty())
      Program.Obstacle = "this build command does not link it again";
  }
  return Failures;
}

Error Rebuilder::follow(Phase Doing, const std::string &Folder,
                        const std::string &Since) {
  if (Error Cause = State.beginRound(Doing, Folder))
    return Cause;
  Expected<ProfileChoice> Choice = ProfileChoice::open(State);
  if (!Choice)
    return Choice.takeError();
  readPrograms(State, Commands.FindTitle, Programs);
  // Each program begins with the attempt that worked before, or the last one.
  for (BuiltProgram &Program : make_second_range(Programs))
    Program.FailedAttempts = std::min(Program.FailedAttempts, MostAttempts - 1);
  // The limit is for a build that names its outputs anew on every run.
  for (unsigned Runs = 0; Runs <= MostAttempts; ++Runs) {
    auto Outdated = findOutdated(*Choice, Since);
    if (!Outdated)
      return Outdated.takeError();
    if (Outdated->empty())
      break;
    if (Error Cause = attempt(*Outdated, *Choice))
      return Cause;
  }
  return judge(*Choice);
}

void Rebuilder::outdateUnfinished() {
  Expected<ProfileChoice> Choice = ProfileChoice::open(State);
  // The failure that led here has named a kept profile that cannot be read.
  if (!Choice)
    return consumeError(Choice.takeError());
  readPrograms(State, Commands.FindTitle, Programs);
  Outdating Changes(State);
  for (const BuiltProgram &Program : make_second_range(Programs))
    if (Program.wasLinkedSince(Start) && Program.Obstacle.empty() &&
        !expectedToStdOptional(follows(Program, *Choice)).value_or(false))
      outdate(Program, *Choice, Changes);
  Changes.applyLastingly();
}

Words Rebuilder::countingBuilds() const {
  Words Found;
  for (const BuiltProgram &Program : make_second_range(Programs))
    for (const LinkRecord &Link : Program.Records)
      for (const std::string &Path : {Commands.FindTitle(Link), Link.Output})
        if (auto File = expectedToStdOptional(Binary::open(Path));
            File && isCountingBuild(**File))
          Found.push_back(Path);
  return Found;
}

Error Rebuilder::removeCountingBuilds() {
  readPrograms(State, Commands.FindTitle, Programs);
  Error Failures = Error::success();
  for (const std::string &Path : countingBuilds())
    Failures = joinErrors(std::move(Failures), removeFile(Path));
  return Failures;
}

} // namespace hotweave
