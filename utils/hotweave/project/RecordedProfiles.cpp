#include "utils/hotweave/project/RecordedProfiles.h"
#include "profile/formats/hwp/ProgramLabel.h"
#include "profile/record/Quality.h"
#include "profile/support/Failure.h"
#include "profile/support/Messages.h"
#include "utils/hotweave/profiles/Reporter.h"
#include "utils/hotweave/profiles/fleet/FleetOutcome.h"
#include "utils/hotweave/profiles/fleet/SymbolStore.h"
#include "utils/hotweave/project/ProfileFolder.h"
#include "utils/hotweave/project/ProfileUpdate.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace hotweave {

Error RecordedProfiles::read(const Words &Places, bool Guided) {
  WantsGuides = Guided;
  std::vector<MergeInput> Named;
  for (const std::string &Place : Places)
    Named.push_back({Place});
  if (Error Cause = Recorded.read(Named))
    return Cause;
  BuildFinder Finder(State.Symbols);
  // What this tree has linked last may be the release that was recorded.
  for (const LinkRecord &Link : LinkRecord::readAll(State))
    Finder.addFile(Link.binary(), programPathOf(State.Root, Link.Output));
  Recorded.bind(Finder);

  if (none_of(Recorded.Builds, [](auto &Each) { return Each.Bound; }) &&
      profilesIn(State.Profiles).empty()) {
    reportOutcome(Recorded);
    return failure("no recording could be used, and there are no profiles in " +
                   State.Profiles);
  }
  return stageGuess();
}

/// A label comes from a file, and is about to become part of a path.
static bool isSafeLabel(StringRef Label) {
  return !Label.empty() && !is_contained(split(Label, '/'), "..");
}

/// The program's path in the project, as far as it can be told before the
/// build.
static std::string guessPathOf(const ProgramIdentity &Build,
                               const std::string &KeptFolder) {
  if (isSafeLabel(Build.Label))
    return Build.Label;
  std::string Name = sys::path::filename(programPathOf("/", Build.Path)).str();
  auto Kept = MemoryBuffer::getFile(pathsNamed(KeptFolder, Name).Profile);
  StringRef Label = Kept ? programLabelIn((*Kept)->getBuffer()) : "";
  return isSafeLabel(Label) ? Label.str() : Name;
}

Error RecordedProfiles::stageGuess() {
  std::map<std::string, BuildList> ByPath;
  for (RecordedBuild &Build : Recorded.Builds)
    if (Build.Bound)
      ByPath[guessPathOf(Build.Identity, State.Profiles)].push_back(&Build);
  if (Error Cause = Staged.begin(/*KeptGuides=*/false))
    return Cause;
  for (const auto &[Path, Builds] : ByPath) {
    ProfileUpdate Update = ProfileUpdate::decide(
        Builds, findProfiles(State.Profiles, Path), WantsGuides);
    std::string Name = findProfileName(State.Profiles, Path);
    if (Update.New)
      if (Error Cause = Update.write(
              pathsNamed(Staged.folder(), Name.empty() ? Path : Name), Path))
        return Cause;
  }
  return Staged.copyKept(/*OnlyGuides=*/false);
}

std::map<BuiltProgram *, RecordedProfiles::BuildList>
RecordedProfiles::groupByProgram() {
  std::vector<BuiltProgram *> Linked;
  std::vector<ProgramIdentity> Identities;
  for (BuiltProgram &Program : make_second_range(Programs)) {
    if (!Program.Obstacle.empty() || Program.Links.empty() ||
        Program.hasLeftNoTrace())
      continue;
    Linked.push_back(&Program);
    Identities.push_back(
        {Program.Path, "", std::nullopt, Program.Links.front().Binary});
  }
  std::map<BuiltProgram *, BuildList> Groups;
  for (RecordedBuild &Build : Recorded.Builds) {
    if (Build.Bound) {
      if (auto Same = findSameProgram(Build.Identity, Identities)) {
        Groups[Linked[*Same]].push_back(&Build);
        continue;
      }
      // Hotweave has linked it, so the user will want to hear of it.
      Build.Program = Build.Identity.name();
      Build.Problem = "no program that this build optimises is a release of it";
      continue;
    }
    for (auto [Program, Identity] : zip_equal(Linked, Identities))
      if (Build.Identity.isNamesakeOf(Identity)) {
        Build.Program = Program->Title;
        Program->WhyUntrained = "its recorded build is unknown";
      }
  }
  return Groups;
}

Error RecordedProfiles::update(BuiltProgram &Program, const BuildList &Builds) {
  ProfileUpdate Update = ProfileUpdate::decide(
      Builds, findProfiles(State.Profiles, Program.Path), WantsGuides);
  for (auto [Build, Problem] : zip_equal(Builds, Update.Problems)) {
    Build->Program = Program.Title;
    Build->Problem = Problem;
  }
  Program.WhyUntrained = Update.WhyNot;
  Program.IsTrained = Update.New.has_value();
  if (!Update.New)
    return Error::success();
  reportNote(Program.Title + ": recorded on " +
             countOf(Update.New->BuildIds.size(), "build") + ", covering " +
             judgeProfile(*Update.New).describe());
  for (const std::string &Warning : Update.Warnings)
    reportWarning(Program.Title + ": " + Warning);
  return Update.write(pathsNamed(Staged.folder(), Program.ProfileName),
                      Program.Path);
}

static double timeIn(ArrayRef<RecordedBuild *> Builds) {
  double Sum = 0;
  for (const RecordedBuild *Each : Builds)
    Sum += Each->Time;
  return Sum;
}

Error RecordedProfiles::giveOut() {
  if (Error Cause = Staged.nameProfiles())
    return Cause;
  for (BuiltProgram &Program : make_second_range(Programs)) {
    Program.RecordedShare = 0;
    Program.WhyUntrained = "no new recording";
  }
  std::map<BuiltProgram *, BuildList> Groups = groupByProgram();
  double Total = 0;
  for (const BuildList &Builds : make_second_range(Groups))
    Total += timeIn(Builds);
  for (BuiltProgram &Program : make_second_range(Programs)) {
    auto Found = Groups.find(&Program);
    if (Found == Groups.end())
      continue;
    Program.RecordedShare = Total > 0 ? timeIn(Found->second) / Total : 0;
    if (Error Cause = update(Program, Found->second))
      return Cause;
  }
  reportOutcome(Recorded);
  return Error::success();
}

Error keepSymbolsOf(const BuiltPrograms &Programs, const std::string &Store) {
  for (const BuiltProgram &Program : make_second_range(Programs)) {
    if (Program.hasLeftNoTrace())
      continue;
    for (const LinkRecord &Link : Program.Records) {
      // Hotweave has no copy of a program that it left to plain clang, but the
      // output may still serve a debugger.
      bool IsOurs = Link.Obstacle.empty() && !Link.Follows.empty();
      if (IsOurs || !buildIdOf(Link.Output).empty())
        if (Error Cause = keepInStore(
                Store, IsOurs ? Link.binary() : Link.Output, Program.Path))
          return Cause;
    }
  }
  return Error::success();
}

} // namespace hotweave
