// The flags that make each host load the plugin and apply a profile.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_LINK_LINKFLAGS_H
#define HOTWEAVE_UTILS_HOTWEAVE_LINK_LINKFLAGS_H

#include "utils/hotweave/distributed/Launching.h"
#include "utils/hotweave/link/CacheFolder.h"
#include "utils/hotweave/link/OwnChoices.h"
#include "llvm/Support/Error.h"
#include <optional>
#include <string>
#include <vector>

namespace hotweave {

enum class Host {
  /// clang, linking with ThinLTO or full LTO in lld.
  Lto,
  /// clang, compiling without LTO or as a distributed ThinLTO backend.
  Compile,
  /// clang, linking objects that were compiled that way.
  Link,
  /// clang, linking with a launcher or with lld's `--thinlto-distributor`.
  Distributor,
  Opt,
  Llc,
};

struct FlagRequest {
  Host For = Host::Lto;
  /// Empty for the build that will be profiled.
  std::string Profile;
  /// The profiled binary, if the profile is fdata.
  std::string Binary;
  /// By default, beside the profile.
  std::string OrderFile;
  /// Keeps relocations and splits no function, for llvm-bolt.
  bool EmitRelocs = false;
  std::optional<uint64_t> RandomSeed;
  /// More options for the plugin, such as `-hotweave-split=false`.
  std::vector<std::string> PluginOptions;
  /// Lets a recording of the build be a guide. A guide implies it.
  bool Probes = false;
  /// Makes a counting build, which `record --mode exact` needs.
  bool Counts = false;
  /// The profile that the optimiser follows, if any.
  std::string Guide;
  /// If set, the link uses this cache, whose objects serve other profiles too.
  const CacheFolder *Cache = nullptr;
  /// Set if the link command is known. The flags then leave its choices alone.
  std::optional<OwnChoices> Own;
  /// For Host::Distributor.
  Launching Launch;

  bool hasProbes() const { return Probes || !Guide.empty(); }
};

/// Checks the profile, writes the order file if the host links, and returns the
/// flags, one word each.
llvm::Expected<std::vector<std::string>>
prepareFlags(const FlagRequest &Request);

std::string ownExecutable();

/// The plugin that belongs to this executable.
llvm::Expected<std::string> findPlugin();

} // namespace hotweave

#endif
