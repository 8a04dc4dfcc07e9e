// What every subcommand of `hotweave` shares: registration and exit statuses.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_CLI_SUBCOMMAND_H
#define HOTWEAVE_UTILS_HOTWEAVE_CLI_SUBCOMMAND_H

#include "profile/support/Messages.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"

namespace hotweave {

enum ExitStatus { ExitDone = 0, ExitFailed = 1, ExitUsage = 2 };

/// A static instance registers a subcommand; its options name it in cl::sub.
class Subcommand : public llvm::cl::SubCommand {
public:
  /// Takes the words after `--`, untouched, and returns the exit status.
  using Action = int (*)(llvm::ArrayRef<std::string> Command);
  enum Trailing { OnlyOptions, TakesCommand };

  Subcommand(llvm::StringRef Name, llvm::StringRef Summary, Action Run,
             Trailing Words = OnlyOptions);

  static const Subcommand *find(llvm::StringRef Name);

  const Action Run;
  const Trailing Words;
};

/// Removes `--` and what follows from \p Args, and returns what follows. That
/// keeps the user's command from the parser, which would expand `@file`.
std::vector<std::string> takeCommand(std::vector<const char *> &Args);

/// Parses \p Args into the options of \p Owner, and refuses an option that
/// takes one value but was given several. Prints the cause if it fails.
bool parseOptions(llvm::ArrayRef<const char *> Args, llvm::StringRef Overview,
                  const llvm::cl::SubCommand &Owner);

/// Makes a failed allocation, on any thread, end the process with a message and
/// ExitFailed. Otherwise a thread pool would swallow the exception, and the
/// command would succeed without that thread's work.
void failWhenOutOfMemory();

/// Prints the error, if it is one, and returns the exit status.
int exitWith(llvm::Error Result);
/// Prints the message and returns ExitUsage.
int usageError(const llvm::Twine &Message);

} // namespace hotweave

#endif
