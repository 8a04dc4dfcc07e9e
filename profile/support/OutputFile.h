// Writes a result so that a failure or a kill never damages the old one.

#ifndef HOTWEAVE_PROFILE_SUPPORT_OUTPUTFILE_H
#define HOTWEAVE_PROFILE_SUPPORT_OUTPUTFILE_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace hotweave {

/// Replaces \p Path atomically with what \p Write produces, keeping its
/// permissions and any symbolic link to it. `-` is standard output. A device or
/// pipe is written to in place.
llvm::Error
writeOutput(llvm::StringRef Path,
            llvm::function_ref<llvm::Error(llvm::raw_ostream &)> Write);

/// The same with the contents of the file \p From.
llvm::Error copyToOutput(llvm::StringRef From, llvm::StringRef Path);

/// The file that writeOutput() would replace; empty if it writes in place.
std::string fileReplacedBy(llvm::StringRef Path);

/// Whether \p Path is the temporary file of a writer that runs or was killed.
bool isUnfinishedOutput(llvm::StringRef Path);

} // namespace hotweave

#endif
