#include "utils/hotweave/project/BuiltProgram.h"
#include "profile/binding/BlockMap.h"
#include "llvm/ADT/StringSet.h"
#include <set>

using namespace llvm;

namespace hotweave {

Words BuiltLink::files() const {
  Words Files = Link.ownFiles();
  for (const Copy &Each : Copies)
    if (Each.Type != Copy::Edited)
      Files.push_back(Each.Path);
  return Files;
}

Error BuiltLink::relink(const BuildState &State, Transaction &Changes,
                        const ProfileFiles &Followed) {
  bool InPlace = is_contained(files(), Link.output());
  if (Error Cause = Link.link(Changes, Followed, InPlace))
    return Cause;
  for (const Copy &Each : Copies)
    if (Each.Type != Copy::Edited)
      if (Error Cause = Each.derive(State, Link.binary(), Each.Path))
        return Cause;
  return Error::success();
}

using FilesByBuildId = std::map<std::string, Words>;

/// Older files are not the build's work: the user may have set a binary aside.
static FilesByBuildId findNewBinaries(const BuildState &State,
                                      const std::string &Tree, BuildTool Tool,
                                      ArrayRef<RememberedLink> Links) {
  std::set<std::string> Folders = {Tree};
  StringSet<> Outputs;
  for (const RememberedLink &Link : Links) {
    Outputs.insert(Link.output());
    if (Tool != BuildTool::Cargo && Link.isNew() &&
        !isInside(Tree, Link.directory()) && !isInside(Link.directory(), Tree))
      Folders.insert(Link.directory());
  }
  FilesByBuildId Found;
  for (const std::string &Folder : Folders)
    for (const std::string &Path : filesUnder(Folder))
      if (!Outputs.contains(Path) && changedSince(Path, State.settingsFile()))
        if (std::string Id = buildIdOf(Path); !Id.empty())
          Found[Id].push_back(Path);
  return Found;
}

/// Those of earlier runs are listed in the link's folder.
static Expected<std::vector<Copy>> copiesOf(const RememberedLink &Link,
                                            FilesByBuildId &NewBinaries) {
  std::string ListFile = Link.folder() + "/copies";
  Fields List;
  if (!Link.isNew())
    List = expectedToStdOptional(Fields::read(ListFile)).value_or(Fields());
  // The output comes first, so that Make finds no copy older than it.
  Words Paths = {Link.output()};
  // Two links may give the same bytes. A file belongs to the first.
  Words New = std::exchange(NewBinaries[buildIdOf(Link.binary())], {});
  for (const std::string &Path : concat<std::string>(List["copy"], New))
    if (!is_contained(Paths, Path))
      Paths.push_back(Path);

  auto Copies = findCopies(Link.binary(), Paths);
  if (!Copies)
    return Copies;
  List["copy"].clear();
  for (const Copy &Each : *Copies)
    List["copy"].push_back(Each.Path);
  if (Error Cause = List.write(ListFile))
    return Cause;
  return Copies;
}

static bool isCurrent(const BuiltLink &Built, BuildTool Tool) {
  // Cargo never clears up. What it means to deliver, it puts in a second place.
  if (Tool == BuildTool::Cargo)
    return any_of(Built.Copies, [&](const Copy &Each) {
      return Each.Path != Built.Link.output();
    });
  // Linking again would make an outdated file look up to date.
  return !Built.Copies.empty() &&
         (Built.Link.isNew() || Built.Link.replacedInput().empty());
}

static std::string obstacleIn(const RememberedLink &Link) {
  auto File = Binary::open(Link.binary());
  Expected<BlockMap> Map = File ? BlockMap::read(**File) : File.takeError();
  if (!Map)
    return toString(Map.takeError());
  return Map->hasMappedFunctions()
             ? ""
             : "hotweave-cc compiled none of its code with -O2 or the like; "
               "clean the build, and see to CC and its flags";
}

/// Of several, the one nearest the top, as `bin/app` is beside `obj/x/app`.
static std::string titleOf(const BuildState &State, const BuiltLink &Built) {
  auto Rank = [&](const Copy &Each) {
    return std::tuple(Each.Type, count(Each.Path, '/'),
                      Each.Path != Built.Link.output());
  };
  auto Best = min_element(Built.Copies, [&](const Copy &A, const Copy &B) {
    return Rank(A) < Rank(B);
  });
  return relativeTo(State.Root, Best->Path).str();
}

static void add(const BuildState &State, BuiltLink Built,
                std::vector<BuiltProgram> &Programs) {
  std::string Path = Built.Link.programPath();
  auto Program = find_if(
      Programs, [&](const BuiltProgram &Each) { return Each.Path == Path; });
  if (Program == Programs.end())
    Program = Programs.insert(Program, {Path, "", titleOf(State, Built)});
  if (Program->Obstacle.empty())
    Program->Obstacle = obstacleIn(Built.Link);
  Program->Links.push_back(std::move(Built));
}

static void nameProfiles(const BuildState &State,
                         std::vector<BuiltProgram> &Programs) {
  Words Paths;
  for (const BuiltProgram &Each : Programs)
    Paths.push_back(Each.Path);
  for (BuiltProgram &Each : Programs) {
    // A kept file with a longer name would hide the new one.
    std::string Chosen = chooseProfileName(Each.Path, Paths),
                Kept = findProfileName(State.Profiles, Each.Path);
    Each.ProfileName = Kept.size() > Chosen.size() ? Kept : Chosen;
  }
}

Expected<std::vector<BuiltProgram>>
findPrograms(const BuildState &State, const std::string &Tree, BuildTool Tool) {
  std::vector<RememberedLink> Links = RememberedLink::readAll(State);
  FilesByBuildId NewBinaries = findNewBinaries(State, Tree, Tool, Links);
  std::vector<BuiltProgram> Programs;
  for (RememberedLink &Link : Links) {
    BuiltLink Built{std::move(Link)};
    if (Error Cause = copiesOf(Built.Link, NewBinaries).moveInto(Built.Copies))
      return Cause;
    if (Built.Copies.empty())
      std::ignore = sys::fs::remove_directories(Built.Link.folder());
    if (!isCurrent(Built, Tool))
      continue;
    if (Tool != BuildTool::Cargo)
      State.markDirectory(Built.Link.directory());
    add(State, std::move(Built), Programs);
  }
  nameProfiles(State, Programs);
  return Programs;
}

} // namespace hotweave
