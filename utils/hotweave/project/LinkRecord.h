// What hotweave-cc notes about each compilation and each link. The notes say
// what a file followed, and which files to make out of date if that must
// change. No command is kept, since only the build itself ever runs one again.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_LINKRECORD_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_LINKRECORD_H

#include "utils/hotweave/project/BuildState.h"

namespace hotweave {

struct Compilation {
  /// It is noted under the digest of the object, and so is found again wherever
  /// the build moves that, into an archive too.
  static std::optional<Compilation> find(const BuildState &State,
                                         llvm::StringRef ObjectDigest);
  llvm::Error save(const BuildState &State, llvm::StringRef ObjectDigest) const;

  std::string Source, Object, Directory;
  /// See Following::Digest. Empty with LTO.
  std::string Follows;
};

struct LinkRecord {
  /// The record for a link of \p Output that is about to run. Its Command and
  /// WasMoved are those of an earlier link of the same file, if there was one.
  static LinkRecord begin(const BuildState &State, const std::string &Output);
  /// Oldest first.
  static std::vector<LinkRecord> readAll(const BuildState &State);

  llvm::Error save() const;
  /// Removes the record of a link that failed. Its cache stays for the next
  /// try.
  void withdraw() const;
  /// Removes the whole folder.
  void forget() const;

  /// The result, with its symbols.
  std::string binary() const;
  /// The last binary() that could be recorded for a profile.
  std::string recordedBinary() const { return Folder + "/baseline"; }

  /// Holds the record, the binaries and the link's cache.
  std::string Folder;
  std::string Output, Directory;
  /// As in BuildState, and when the link began.
  std::string Command, Round, Time;
  /// See Following::Digest. Empty until the link has ended.
  std::string Follows;
  /// Why the output is plain clang's, if it is.
  std::string Obstacle;
  /// Whether the output was gone when the build that linked it had ended.
  bool WasMoved = false;
  /// The sources and the objects that the command names itself.
  Words Sources, Objects;
  /// Of its objects and its archives' members, as far as they are known.
  std::vector<Compilation> Compilations;
};

} // namespace hotweave

#endif
