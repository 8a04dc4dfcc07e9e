// Runs one link command with the plugin, as often as needed and with any
// profile, and keeps its cache.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_LINK_RELINK_H
#define HOTWEAVE_UTILS_HOTWEAVE_LINK_RELINK_H

#include "utils/hotweave/link/LinkCommand.h"
#include "utils/hotweave/link/LinkFlags.h"
#include "utils/hotweave/link/OutputLock.h"

namespace hotweave {

/// What a link follows. Either path may be empty.
struct ProfileFiles {
  std::string Profile, Guide;

  bool empty() const { return Profile.empty() && Guide.empty(); }
};

/// Words that one link has beyond its command.
struct Additions {
  Words List;
  /// Whether they precede the command's own arguments.
  bool ComeFirst = false;
  /// Whether they link the C++ library statically, which needs its own cache.
  bool HasStaticCxx = false;
};

struct RelinkSettings {
  bool UsesCache = true;
  Words PluginOptions;
  /// For the cache and copies of the output; by default `OUTPUT.hotweave`.
  std::string Folder;
  /// Host::Link if the objects were compiled with the plugin, without LTO.
  Host For = Host::Lto;
  /// If set, nothing is printed. The linker's messages go to this file, or into
  /// the error if it fails.
  std::string Log;
  /// With a launcher, each module is compiled by a job.
  Launching Launch;
};

/// Where `hotweave optimize` keeps what belongs to \p Output.
std::string defaultFolderFor(const std::string &Output);
std::string lockIn(const std::string &Folder);

class Relink {
public:
  /// Makes the folder and locks it, waiting for any other run that holds the
  /// lock. Call this before starting a watcher, which then shares the lock.
  static llvm::Expected<std::unique_ptr<Relink>> open(LinkCommand Command,
                                                      RelinkSettings Settings);

  /// Makes a watcher wait for the linker; see Watcher.h.
  void holdLifeline(int Descriptor) { Lifeline = Descriptor; }
  /// Says whether the following links make counting builds.
  void setCounts(bool Wanted) { Counts = Wanted; }
  /// Replaces the output. With \p Probes, a recording of it can be a guide.
  llvm::Error link(const ProfileFiles &Followed, bool Probes,
                   Additions More = {});

  const LinkCommand &command() const { return Command; }
  const RelinkSettings &settings() const { return Settings; }
  const std::string &output() const { return Command.Output; }
  const std::string &folder() const { return Settings.Folder; }

private:
  Relink(LinkCommand Command, RelinkSettings Settings)
      : Command(std::move(Command)), Settings(std::move(Settings)) {}
  void giveUpCache(const llvm::Twine &Obstacle);
  void ruleOutCache();
  llvm::Error runLinker(FlagRequest Request, const Words &MoreFlags = {}) const;
  llvm::Error runLinkerWithCache(const FlagRequest &Request);

  LinkCommand Command;
  RelinkSettings Settings;
  /// For the link that is running.
  Additions Added;
  OutputLock Lock;
  int Lifeline = -1;
  bool Counts = false;
};

} // namespace hotweave

#endif
