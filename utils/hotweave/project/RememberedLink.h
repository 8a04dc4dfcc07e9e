// One link of a build, in a form that can be run again.
//
// A build may remove a link's inputs straight afterwards, as rustc does with
// its objects and libtool with its export lists. So each is kept, by a hard
// link where that is safe, and stands in for the original once that is gone.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_REMEMBEREDLINK_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_REMEMBEREDLINK_H

#include "utils/hotweave/link/Transaction.h"
#include "utils/hotweave/project/BuildState.h"
#include "utils/hotweave/project/ClangCommand.h"
#include "utils/hotweave/project/Files.h"
#include "utils/hotweave/project/ProfileFolder.h"

namespace hotweave {

class RememberedLink {
public:
  /// Takes a command that is about to run in \p Directory. \p Driver is the
  /// words before its arguments. Nothing is stored until it has linked.
  static llvm::Expected<RememberedLink> begin(const BuildState &State,
                                              const Words &Driver,
                                              const ClangCommand &Command,
                                              const std::string &Directory,
                                              const std::string &Folder);
  /// Oldest first.
  static std::vector<RememberedLink> readAll(const BuildState &State);

  /// Where the link of \p Output is kept.
  static std::string folderFor(const BuildState &State, llvm::StringRef Output);

  /// Leaves the result, unstripped, in binary() and at the link's own output
  /// or, unless \p InPlace, nowhere else. \p Changes must guard that output.
  llvm::Error link(Transaction &Changes, const ProfileFiles &Followed,
                   bool InPlace);
  /// Whether binary() is what link() would make.
  llvm::Expected<bool> follows(const ProfileFiles &Followed) const;

  /// An input that the build has since replaced by another file, if any.
  std::string replacedInput() const;
  /// An input that can no longer be had as it was, if any.
  std::string lostInput() const;
  /// Whether the build that is running, or ran last, made it.
  bool isNew() const;

  std::string output() const { return Record.one("output"); }
  std::string directory() const { return Record.one("directory"); }
  std::string programPath() const;
  /// How long it took the first time.
  double seconds() const;
  const std::string &folder() const { return Folder; }
  std::string binary() const;
  /// The last binary() that followed no profile.
  std::string baseline() const { return Folder + "/baseline"; }
  /// What link() replaces in the folder.
  Words ownFiles() const { return {recordFile(), binary(), baseline()}; }

private:
  struct Input {
    size_t Position;
    std::string Prefix, Original, Kept, Stamp;
  };

  RememberedLink(const BuildState &State, std::string Folder)
      : State(&State), Folder(std::move(Folder)) {}

  std::string recordFile() const { return Folder + "/link"; }
  std::vector<Input> inputs() const;
  llvm::Error keepInput(const ClangCommand::Input &File);
  llvm::Expected<bool> needsProbes(const ProfileFiles &Followed) const;
  llvm::Expected<std::string> digestFor(const ProfileFiles &Followed) const;
  llvm::Expected<Words> argumentsFor(const ProfileFiles &Followed,
                                     bool Probes) const;
  llvm::Error runLinker(Transaction &Changes, const ProfileFiles &Followed,
                        const std::string &Output) const;

  const BuildState *State;
  std::string Folder;
  Fields Record;
};

} // namespace hotweave

#endif
