#include "utils/hotweave/profiles/fleet/FleetMerge.h"
#include "profile/record/Quality.h"
#include "profile/support/Messages.h"
#include "utils/hotweave/profiles/Reporter.h"
#include "utils/hotweave/profiles/fleet/FleetOutcome.h"
#include "utils/hotweave/profiles/fleet/SymbolStore.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace hotweave {

/// The binary may be stripped, and then its symbols are looked up too.
static Expected<ProgramIdentity> identify(const CombineRequest &Request,
                                          const std::string &Store,
                                          BuildFinder &Finder) {
  auto File = Binary::open(Request.BinaryPath, {Request.DebugPath});
  if (!File)
    return File.takeError();
  std::string Id = (*File)->buildId().str();
  Finder.addFile(Request.BinaryPath, "", Request.DebugPath);
  if (!(*File)->hasBlockMap() && !Id.empty()) {
    Expected<FoundBuild> Found = Finder.find(Id);
    if (!Found)
      return createFileError(Request.BinaryPath, Found.takeError());
    *File = std::move(Found->File);
  }
  return ProgramIdentity{StoredBuild(Store, Id).label(), Request.BinaryPath,
                         sourceFunctionsOf(**File)};
}

/// Names that differ from each other, for the programs' files.
static Words distinctNames(ArrayRef<ProgramIdentity> Programs) {
  Words Names;
  for (const ProgramIdentity &Each : Programs) {
    std::string Name = Each.name();
    for (unsigned Number = 2; is_contained(Names, Name); ++Number)
      Name = Each.name() + "-" + utostr(Number);
    Names.push_back(Name);
  }
  return Names;
}

using BuildGroups = std::vector<std::vector<RecordedBuild *>>;

/// One group for each of \p Programs, to which \p MayAdd lets it add more.
static BuildGroups groupByProgram(Fleet &Recorded, bool MayAdd,
                                  std::vector<ProgramIdentity> &Programs) {
  BuildGroups Groups(Programs.size());
  for (RecordedBuild &Build : Recorded.Builds) {
    if (!Build.Bound)
      continue;
    if (auto Same = findSameProgram(Build.Identity, Programs)) {
      Groups[*Same].push_back(&Build);
    } else if (MayAdd) {
      Programs.push_back(Build.Identity);
      Groups.push_back({&Build});
    } else {
      Build.Problem = "it is no build of " + Programs.front().Path;
    }
  }
  Words Names = distinctNames(Programs);
  for (auto [Program, Name, Group] : zip_equal(Programs, Names, Groups)) {
    for (RecordedBuild &Build : Recorded.Builds)
      if (!Build.Bound && Build.Identity.isNamesakeOf(Program))
        Build.Program = Name;
    for (RecordedBuild *Build : Group)
      Build->Program = Name;
  }
  return Groups;
}

static Error writeGroups(const BuildGroups &Groups,
                         const std::string &OutputPath) {
  bool IsFolder = sys::fs::is_directory(OutputPath);
  if (Groups.size() > 1 && OutputPath == "-")
    return failure("the recordings are of " + Twine(Groups.size()) +
                   " programs; choose one with --binary, or give -o");
  StringRef Stem = OutputPath;
  Stem.consume_back(".hwp");
  for (const std::vector<RecordedBuild *> &Group : Groups) {
    std::string Name = Group.front()->Program + ".hwp", Path = OutputPath;
    if (IsFolder)
      Path = (StringRef(OutputPath).rtrim('/') + "/" + Name).str();
    else if (Groups.size() > 1)
      Path = (Stem + "." + Name).str();
    Profile Sum = sumOf(Group);
    std::string Judged = judgeProfile(Sum).describe();
    if (Error Cause = writeProfile(Path, std::move(Sum)))
      return Cause;
    reportNote(Twine(Path) + ": from " + countOf(Group.size(), "build") +
               ", covering " + Judged);
  }
  return Error::success();
}

Error mergeByBuild(const CombineRequest &Request, const std::string &Store,
                   const std::string &OutputPath) {
  BuildFinder Finder(Store);
  if (!sys::fs::is_directory(Store) && !Finder.hasServers())
    return failure("--symbols takes a folder, and " + Store + " is none");
  std::vector<ProgramIdentity> Programs;
  if (!Request.BinaryPath.empty())
    if (Error Cause =
            identify(Request, Store, Finder).moveInto(Programs.emplace_back()))
      return Cause;
  Fleet Recorded;
  if (Error Cause = Recorded.read(Request.Inputs, Request.Jobs))
    return Cause;
  Recorded.bind(Finder);
  BuildGroups Groups =
      groupByProgram(Recorded, /*MayAdd=*/Programs.empty(), Programs);
  reportOutcome(Recorded);

  size_t Damaged = count_if(Recorded.Recordings,
                            [](auto &Each) { return !Each.Fault.empty(); });
  if (Request.Strict && Damaged != 0)
    return failure("--strict refuses " + countOf(Damaged, "damaged input"));
  if (Groups.empty() || Groups.front().empty())
    return failure("no recording could be used");
  return writeGroups(Groups, OutputPath);
}

} // namespace hotweave
