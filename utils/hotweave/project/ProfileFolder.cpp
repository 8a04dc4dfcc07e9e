#include "utils/hotweave/project/ProfileFolder.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/project/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace hotweave {

/// Stands for the build's top folder, whose own name differs between checkouts.
static constexpr StringLiteral TopFolder = "_";

std::string programPathOf(StringRef Root, StringRef Output) {
  std::string Path =
      (TopFolder + "/" + relativeTo(Root, Output).ltrim('/')).str();
  // libtool's folder, and its name for a program that runs uninstalled.
  Path = Regex("/\\.libs/(([0-9]+-)?lt-)?").sub("/", Path);
  // A library's version. libtool adds the T when it links for installing.
  Path = Regex("\\.so(\\.[0-9]+)*T?$").sub(".so", Path);
  // Cargo's hash.
  return Regex("-[0-9a-f]{16}$").sub("", Path);
}

/// Longest first.
static SmallVector<StringRef> endsOf(StringRef Path) {
  SmallVector<StringRef> Ends;
  for (; !Path.empty(); Path = Path.split('/').second)
    Ends.push_back(Path);
  return Ends;
}

static ProfileFiles filesNamed(const std::string &Folder, StringRef Name) {
  auto IfPresent = [&](StringRef Suffix) {
    std::string Path = (Folder + "/" + Name + Suffix).str();
    return sys::fs::exists(Path) ? Path : "";
  };
  return {IfPresent(ProfileSuffix), IfPresent(GuideSuffix)};
}

std::string findProfileName(const std::string &Folder, StringRef ProgramPath) {
  for (StringRef Name : endsOf(ProgramPath))
    if (!filesNamed(Folder, Name).empty())
      return Name.str();
  return "";
}

ProfileFiles findProfiles(const std::string &Folder, StringRef ProgramPath) {
  std::string Name = Folder.empty() ? "" : findProfileName(Folder, ProgramPath);
  return Name.empty() ? ProfileFiles() : filesNamed(Folder, Name);
}

std::string chooseProfileName(StringRef ProgramPath,
                              ArrayRef<std::string> All) {
  SmallVector<StringRef> Ends = endsOf(ProgramPath);
  for (StringRef Name : reverse(Ends))
    if (none_of(All, [&](StringRef Other) {
          return Other != ProgramPath && is_contained(endsOf(Other), Name);
        }))
      return Name.str();
  return ProgramPath.str();
}

Words profilesIn(const std::string &Folder) {
  Words Files = filesUnder(Folder);
  erase_if(Files,
           [](StringRef Path) { return !Path.ends_with(ProfileSuffix); });
  return Files;
}

Expected<bool> checkProfiles(const std::string &Folder) {
  Words Files = profilesIn(Folder);
  if (Files.empty())
    return failure("there are no profiles in " + Folder +
                   "; record them with --train, or name their folder with "
                   "--profiles");
  bool HasGuide = false;
  for (StringRef Path : Files) {
    bool IsGuide = Path.ends_with(GuideSuffix);
    if (Error Cause =
            (IsGuide ? readGuide(Path) : readBoundProfile(Path)).takeError())
      return Cause;
    HasGuide |= IsGuide;
  }
  return HasGuide;
}

} // namespace hotweave
