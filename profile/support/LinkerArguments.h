// A command line with its response files read, searched as lld would: a long
// option takes one dash or two, and its value follows `=` or is the next word.

#ifndef HOTWEAVE_PROFILE_SUPPORT_LINKERARGUMENTS_H
#define HOTWEAVE_PROFILE_SUPPORT_LINKERARGUMENTS_H

#include "profile/support/Subprocess.h"

namespace hotweave {

/// Replaces each `@FILE` by the words in it.
llvm::Expected<Words> expandResponseFiles(llvm::ArrayRef<std::string> Command);

/// An option's name, without dashes or value. Empty for any other word.
llvm::StringRef optionName(llvm::StringRef Word);

/// The value of each option called \p Name, in order.
Words optionValues(const Words &Command, llvm::StringRef Name);

/// The last word that is one of the options \p Names, or nothing.
llvm::StringRef lastOption(const Words &Command,
                           llvm::ArrayRef<llvm::StringRef> Names);

/// The file that the command writes; empty if it names none.
std::string linkerOutput(const Words &Command);
bool linksSharedLibrary(const Words &Command);
/// Whether \p Word asks the linker to drop all symbols.
bool stripsSymbols(llvm::StringRef Word);

/// Adds to clang's \p Flags what hands \p Arguments on to the linker.
void passToLinker(Words &Flags, const Words &Arguments);

/// Whether \p Path holds bitcode, a relocatable object or an archive.
bool isObjectOrArchive(llvm::StringRef Path);
/// The command's objects and archives, in order. An `-l` option counts if it
/// selects an archive and not a shared library.
Words objectsAndArchivesIn(const Words &Command);
/// The values of the `-L` options.
Words libraryFoldersIn(const Words &Command);
/// Every archive that the `-l` options may mean, whether it exists or not.
Words possibleArchives(const Words &Command);

} // namespace hotweave

#endif
