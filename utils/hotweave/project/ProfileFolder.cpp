#include "utils/hotweave/project/ProfileFolder.h"
#include "profile/formats/ForeignFile.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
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
  // Our folder for Cargo's intermediate files, and Cargo's hash.
  Path = Regex("/.*\\.hotweave/cargo/[0-9a-f]+/[0-9a-f]+/").sub("/", Path);
  Path = Regex("-[0-9a-f]{16}$").sub("", Path);
  return Regex("\\.guide_*$").match(Path) ? Path + "_" : Path;
}

/// Longest first.
static SmallVector<StringRef> endsOf(StringRef Path) {
  SmallVector<StringRef> Ends;
  for (; !Path.empty(); Path = Path.split('/').second)
    Ends.push_back(Path);
  return Ends;
}

ProfileFiles pathsNamed(const std::string &Folder, StringRef Name) {
  return {(Folder + "/" + Name + ProfileSuffix).str(),
          (Folder + "/" + Name + GuideSuffix).str()};
}

/// A dangling link counts, so that it becomes an error and is not passed over.
static ProfileFiles filesNamed(const std::string &Folder, StringRef Name) {
  ProfileFiles Files = pathsNamed(Folder, Name);
  for (std::string *Path : {&Files.Profile, &Files.Guide})
    if (!sys::fs::exists(*Path) && !sys::fs::is_symlink_file(*Path))
      Path->clear();
  return Files;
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

Words unambiguousNames(StringRef ProgramPath, ArrayRef<std::string> All) {
  Words Names;
  SmallVector<StringRef> Ends = endsOf(ProgramPath);
  for (StringRef Name : reverse(Ends))
    if (Name == ProgramPath || none_of(All, [&](StringRef Other) {
          return Other != ProgramPath && is_contained(endsOf(Other), Name);
        }))
      Names.push_back(Name.str());
  return Names;
}

Words profilesIn(const std::string &Folder) {
  Words Files = filesUnder(Folder);
  erase_if(Files,
           [](StringRef Path) { return !Path.ends_with(ProfileSuffix); });
  return Files;
}

bool isGuide(StringRef Path) { return Path.ends_with(GuideSuffix); }

Error checkNotForeign(const std::string &Folder) {
  StringRef Why;
  if (sys::fs::is_regular_file(Folder))
    if (auto Bytes = MemoryBuffer::getFile(Folder))
      Why = explainForeignFile((*Bytes)->getBuffer());
  return Why.empty() ? Error::success() : failure(Folder + ": " + Why);
}

Error checkNotDangling(const std::string &Path) {
  if (sys::fs::is_symlink_file(Path) && !sys::fs::exists(Path))
    return failure(Path + " is a symbolic link to a file that does not exist");
  return Error::success();
}

Error checkProfiles(const std::string &Folder) {
  Words Files = profilesIn(Folder);
  if (Files.empty())
    return failure("there are no profiles in " + Folder +
                   "; make them with --train or --recordings, or name their "
                   "folder with --profiles");
  for (StringRef Path : Files)
    if (Error Cause = (isGuide(Path) ? readGuide(Path) : readBoundProfile(Path))
                          .takeError())
      return Cause;
  return Error::success();
}

} // namespace hotweave
