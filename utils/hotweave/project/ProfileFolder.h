// Which file of the profiles' folder belongs to which output of a build.
//
// A profile is named after its program, less what changes from one build to the
// next: `src/.libs/liblzma.so.5.4.1` has `liblzma.so.hwp`. Programs of one name
// keep as many folders as tell them apart: `client/main.hwp`,
// `server/main.hwp`. A program's name that ends in `.guide` gets an underscore,
// so that its profile is not taken for another program's guide.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_PROFILEFOLDER_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_PROFILEFOLDER_H

#include "utils/hotweave/link/Relink.h"
#include "llvm/ADT/ArrayRef.h"

namespace hotweave {

constexpr llvm::StringLiteral ProfileSuffix = ".hwp",
                              GuideSuffix = ".guide.hwp";

/// The longest name that \p Output's profile can have. Links that make the same
/// program, as libtool's second link of a library does, get the same.
std::string programPathOf(llvm::StringRef Root, llvm::StringRef Output);

/// The longest end of \p ProgramPath that has files in \p Folder, if any.
std::string findProfileName(const std::string &Folder,
                            llvm::StringRef ProgramPath);
ProfileFiles findProfiles(const std::string &Folder,
                          llvm::StringRef ProgramPath);

/// Whether or not they exist.
ProfileFiles pathsNamed(const std::string &Folder, llvm::StringRef Name);

/// The ends of \p ProgramPath that no other of \p All has, shortest first.
Words unambiguousNames(llvm::StringRef ProgramPath,
                       llvm::ArrayRef<std::string> All);

/// Every profile and guide in \p Folder.
Words profilesIn(const std::string &Folder);
bool isGuide(llvm::StringRef Path);

/// Fails, and says what it is, if another tool's file is given as \p Folder.
llvm::Error checkNotForeign(const std::string &Folder);
/// Fails if \p Path is a symbolic link that leads nowhere.
llvm::Error checkNotDangling(const std::string &Path);
/// Fails unless \p Folder has profiles, and all can be read.
llvm::Error checkProfiles(const std::string &Folder);

} // namespace hotweave

#endif
