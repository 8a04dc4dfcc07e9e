// The steps that concern one link. Training.h and Measure.h have those that
// several links share, and Optimization.h puts them in order for one.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_RELINK_H
#define HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_RELINK_H

#include "utils/hotweave/link/LinkCommand.h"
#include "utils/hotweave/link/LinkFlags.h"
#include "utils/hotweave/link/OutputLock.h"
#include "utils/hotweave/link/Transaction.h"
#include "utils/hotweave/verify/Verification.h"

namespace hotweave {

struct RelinkSettings {
  /// Lets a recording of any of the links be a guide.
  bool Probes = false;
  bool UsesCache = true;
  Words PluginOptions;
  /// For the cache and copies of the output; by default `OUTPUT.hotweave`.
  std::string Folder;
  /// Host::Link if the objects were compiled with the plugin, without LTO.
  Host For = Host::Lto;
  /// Whether a link that has no code of the plugin's is an error.
  bool NeedsBitcode = true;
};

/// Where `hotweave optimize` keeps what belongs to \p Output.
std::string defaultFolderFor(const std::string &Output);
std::string lockIn(const std::string &Folder);

class Relink {
public:
  /// Makes the folder and locks it, waiting for any other run that has. Open
  /// every link before the Transaction, whose watcher then shares the locks.
  static llvm::Expected<std::unique_ptr<Relink>> open(LinkCommand Command,
                                                      RelinkSettings Settings);

  /// Replaces the output, which \p Changes must guard. Either file may be
  /// empty.
  llvm::Error link(Transaction &Changes, llvm::StringRef Profile,
                   llvm::StringRef Guide);
  /// These link with no profile, and leave a copy at baseline() or guided().
  llvm::Error linkBaseline(Transaction &Changes);
  llvm::Error linkGuided(Transaction &Changes, llvm::StringRef Guide);

  /// What became of a profile, or a guide, in the output. It is read into \p
  /// Bound, to which the verdicts point.
  llvm::Expected<std::vector<Verdict>> verifyProfile(llvm::StringRef Path,
                                                     Profile &Bound) const;
  llvm::Expected<std::vector<Verdict>> verifyGuide(llvm::StringRef Path,
                                                   Profile &Bound) const;

  const LinkCommand &command() const { return Command; }
  const std::string &output() const { return Command.Output; }
  const std::string &folder() const { return Settings.Folder; }
  std::string baseline() const { return folder() + "/baseline"; }
  std::string guided() const { return folder() + "/guided"; }

private:
  Relink(LinkCommand Command, RelinkSettings Settings)
      : Command(std::move(Command)), Settings(std::move(Settings)) {}
  void giveUpCache(const llvm::Twine &Obstacle);
  void ruleOutCache();
  llvm::Error runLinker(Transaction &Changes, const FlagRequest &Request,
                        const Words &MoreFlags = {}) const;
  llvm::Error runLinkerWithCache(Transaction &Changes,
                                 const FlagRequest &Request);

  LinkCommand Command;
  RelinkSettings Settings;
  OutputLock Lock;
};

} // namespace hotweave

#endif
