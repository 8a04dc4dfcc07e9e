// What the plugin in lld and Hotweave's distributor say to each other.
//
// lld starts the distributor with a file that lists the jobs. The distributor
// then makes two requests over a socket that it has inherited:
//
//   1. The list's path and a scratch folder. The plugin completes the list.
//   2. An empty word, once all objects are there, so that the cache notes them.
//
// Each answer is one word, which is empty or says what went wrong.

#ifndef HOTWEAVE_PROFILE_SUPPORT_DISTRIBUTION_H
#define HOTWEAVE_PROFILE_SUPPORT_DISTRIBUTION_H

#include "profile/support/Subprocess.h"

namespace hotweave {

/// The command is the distributor when it is called by this name.
constexpr llvm::StringLiteral DistributorName = "hotweave-distributor";
/// The environment variables in which the plugin gives the socket's descriptor,
/// and the user's own distributor if there is one.
constexpr const char *LinkSocketVariable = "HOTWEAVE_LINK_SOCKET",
                     *NextDistributorVariable = "HOTWEAVE_NEXT_DISTRIBUTOR";

void sendWords(int Socket, const Words &Message);
/// Returns nothing if the other end has closed.
std::optional<Words> receiveWords(int Socket);

struct DistributedJob {
  /// The first two inputs are the module and its index, and the first output is
  /// the object.
  Words Arguments, Inputs, Outputs;
  /// The plugin adds these: the module's name, and its IR instructions.
  std::string Name;
  uint64_t Size = 0;
};

/// lld's JSON file. A job's command is the common arguments and then its own.
struct DistributedJobs {
  static llvm::Expected<DistributedJobs> read(const std::string &Path);
  llvm::Error write(const std::string &Path) const;

  std::string LinkerOutput;
  Words CommonArguments, CommonInputs;
  std::vector<DistributedJob> Jobs;
};

} // namespace hotweave

#endif
