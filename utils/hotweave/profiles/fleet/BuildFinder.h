// Finds the build that a recording names by its build ID: in a symbol store,
// among files at hand, or on the servers in DEBUGINFOD_URLS.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROFILES_FLEET_BUILDFINDER_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROFILES_FLEET_BUILDFINDER_H

#include "profile/binary/Binary.h"
#include "profile/support/Subprocess.h"
#include <map>

namespace hotweave {

struct FoundBuild {
  std::unique_ptr<Binary> File;
  /// Which program of its project it is; empty if that is not known.
  std::string Label;
};

class BuildFinder {
public:
  /// \p Store may be empty.
  explicit BuildFinder(std::string Store);

  /// Ignores a file that is missing, or has no build ID.
  void addFile(const std::string &Path, const std::string &Label,
               const std::string &DebugPath = "");
  /// The error says where it looked, or what is wrong with what it found.
  llvm::Expected<FoundBuild> find(llvm::StringRef BuildId);
  bool hasServers() const { return !Servers.empty(); }

private:
  struct Source {
    std::string Path, DebugPath, Label;
  };
  struct Server {
    std::string Url;
    /// It is not asked again, since each request could take its whole timeout.
    bool HasFailed = false;
  };

  std::string download(llvm::StringRef Kind, llvm::StringRef BuildId);
  llvm::Expected<std::unique_ptr<Binary>> open(const Source &From,
                                               llvm::StringRef BuildId);

  std::string Store;
  std::map<std::string, Source, std::less<>> Files;
  std::vector<Server> Servers;
};

} // namespace hotweave

#endif
