#include "utils/hotweave/project/StagedProfiles.h"
#include "profile/formats/hwp/ProgramLabel.h"
#include "profile/support/OutputFile.h"
#include "utils/hotweave/link/Transaction.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/project/ProfileFolder.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace hotweave {

/// An older profile of the same program may name functions that have since
/// gone.
static constexpr double LeastShareOfFunctions = 0.8;

static Error copyInto(const std::string &From, const std::string &To) {
  if (Error Cause = makeFolder(sys::path::parent_path(To).str()))
    return Cause;
  return copyToOutput(From, To);
}

Error StagedProfiles::copyKept(bool OnlyGuides) const {
  for (const std::string &Path : profilesIn(State.Profiles)) {
    std::string Copy = Folder + "/" + relativeTo(State.Profiles, Path).str();
    if ((!OnlyGuides || isGuide(Path)) && !sys::fs::exists(Copy))
      if (Error Cause = copyInto(Path, Copy))
        return Cause;
  }
  return Error::success();
}

Error StagedProfiles::begin(bool KeptGuides) {
  UsesKeptGuides = KeptGuides;
  if (Error Cause = emptyFolder(Folder))
    return Cause;
  return KeptGuides ? copyKept(/*OnlyGuides=*/true) : Error::success();
}

/// Whether most functions that ran in the profile \p Path are in \p Program. A
/// damaged file counts as fitting, since replacing it takes nothing from
/// another program.
static bool fits(const std::string &Path, const BuiltProgram &Program) {
  std::optional<Profile> Bound = expectedToStdOptional(readBoundProfile(Path));
  if (!Bound)
    return true;
  StringSet<> Present;
  for (const LinkedFile &Link : Program.Links)
    if (auto File = expectedToStdOptional(Binary::open(Link.Binary)))
      for (const FunctionSymbol &Symbol : (*File)->symbols())
        Present.insert(stableName(Symbol.Name));
  double Ran = 0, Found = 0;
  for (const FunctionProfile &Function : Bound->Functions) {
    Ran += Function.ran();
    Found += Function.ran() && Present.contains(Function.Name.Name);
  }
  return Found >= LeastShareOfFunctions * Ran;
}

/// Whether the kept files called \p Name, if any, were recorded on \p Program.
bool StagedProfiles::belongsTo(const BuiltProgram &Program,
                               const std::string &Name) const {
  ProfileFiles Kept = pathsNamed(State.Profiles, Name);
  const std::string &Path =
      sys::fs::exists(Kept.Profile) ? Kept.Profile : Kept.Guide;
  auto Bytes = MemoryBuffer::getFile(Path);
  if (!Bytes)
    return true;
  StringRef Label = programLabelIn((*Bytes)->getBuffer());
  if (Label == Program.Path)
    return true;
  // If the folder of the recorded program has gone, that may have been this
  // same program in an earlier build folder.
  StringRef Recorded = sys::path::parent_path(Label).drop_front(!Label.empty());
  bool IsStillThere =
      !Label.empty() && (sys::fs::is_directory(State.Root + Recorded) ||
                         sys::fs::is_directory(Recorded));
  return !IsStillThere && fits(Path, Program);
}

Error StagedProfiles::nameProfiles() {
  if (Error Cause = emptyFolder(Folder))
    return Cause;
  Words Paths;
  append_range(Paths, make_first_range(Programs));
  for (BuiltProgram &Program : make_second_range(Programs)) {
    // A kept file with a longer name would hide the new one.
    std::string Kept = findProfileName(State.Profiles, Program.Path);
    for (const std::string &Name : unambiguousNames(Program.Path, Paths)) {
      Program.ProfileName = Name;
      if (Name.size() >= Kept.size() && belongsTo(Program, Name))
        break;
    }
    std::string Guide = findProfiles(State.Profiles, Program.Path).Guide;
    if (UsesKeptGuides && !Guide.empty() &&
        (Kept == Program.ProfileName || belongsTo(Program, Kept)))
      if (Error Cause =
              copyInto(Guide, pathsNamed(Folder, Program.ProfileName).Guide))
        return Cause;
  }
  return Error::success();
}

Error StagedProfiles::label() const {
  for (const BuiltProgram &Program : make_second_range(Programs)) {
    if (!Program.IsTrained)
      continue;
    ProfileFiles Files = pathsNamed(Folder, Program.ProfileName);
    for (const std::string &Path :
         {Files.Profile, UsesKeptGuides ? "" : Files.Guide})
      if (auto Bytes = MemoryBuffer::getFile(Path);
          Bytes && programLabelIn((*Bytes)->getBuffer()).empty())
        if (Error Cause = writeFile(
                Path, withProgramLabel((*Bytes)->getBuffer(), Program.Path)))
          return Cause;
  }
  return Error::success();
}

Error StagedProfiles::addEarlierProfiles() const {
  // A new guide is of no use without the profile that was to be recorded on it.
  for (const BuiltProgram &Program : make_second_range(Programs))
    if (!Program.IsTrained)
      if (Error Cause =
              removeFile(pathsNamed(Folder, Program.ProfileName).Guide))
        return Cause;
  return copyKept(/*OnlyGuides=*/false);
}

Error StagedProfiles::keep(const FolderSettings &Settings) const {
  Words From, To;
  Words Replaced = {fileReplacedBy(FolderSettings::fileIn(State.Profiles))};
  for (const BuiltProgram &Program : make_second_range(Programs)) {
    ProfileFiles New = pathsNamed(Folder, Program.ProfileName),
                 Kept = pathsNamed(State.Profiles, Program.ProfileName);
    for (auto Member : {&ProfileFiles::Guide, &ProfileFiles::Profile}) {
      if (!Program.IsTrained || !sys::fs::exists(New.*Member))
        continue;
      From.push_back(New.*Member);
      To.push_back(Kept.*Member);
      Replaced.push_back(fileReplacedBy(Kept.*Member));
    }
  }
  return Transaction::run(Replaced, [&](int) {
    for (auto [Source, Destination] : zip_equal(From, To))
      if (Error Cause = copyInto(Source, Destination))
        return Cause;
    return Settings.write(State.Profiles);
  });
}

} // namespace hotweave
