// Runs the user's commands and the toolchain's programs.

#ifndef HOTWEAVE_UTILS_RELINK_PROGRAMS_H
#define HOTWEAVE_UTILS_RELINK_PROGRAMS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace hotweave {

using Words = std::vector<std::string>;

/// Fails, naming \p What, unless the exit status is 0. \p Redirects are files
/// for the three standard streams; an empty name is `/dev/null`.
llvm::Error
runProgram(const llvm::Twine &What, const Words &Command,
           llvm::ArrayRef<std::optional<llvm::StringRef>> Redirects = {});

/// What \p Command prints on both streams. An error includes that too.
llvm::Expected<std::string> outputOf(const Words &Command);

Words throughShell(llvm::StringRef Line);

/// \p Word as a shell reads it back.
std::string shellQuoted(llvm::StringRef Word);

} // namespace hotweave

#endif
