// --launcher and --jobs, which mean the same in every subcommand that has them.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_CLI_LAUNCHOPTIONS_H
#define HOTWEAVE_UTILS_HOTWEAVE_CLI_LAUNCHOPTIONS_H

#include "utils/hotweave/distributed/Launching.h"
#include "llvm/Support/CommandLine.h"

namespace hotweave {

struct LaunchOptions {
  explicit LaunchOptions(llvm::cl::SubCommand &Owner);

  /// Fails for wrong usage.
  llvm::Error check() const;
  bool isGiven() const { return Launcher.getNumOccurrences() != 0; }
  Launching wish() const;

  llvm::cl::opt<std::string> Launcher;
  llvm::cl::opt<unsigned> Jobs;
};

} // namespace hotweave

#endif
