// Makes files look out of date to a build, and undoes that afterwards.
//
// No file's contents change. Each change is written to a journal first, so that
// a watcher, or else the next run, can undo it after a kill.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_OUTDATING_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_OUTDATING_H

#include "utils/hotweave/project/BuildState.h"
#include <map>

namespace hotweave {

class Outdating {
public:
  explicit Outdating(const BuildState &State) : State(State) {}

  /// These only plan a change, and ignore a file that is missing.
  void makeOld(const std::string &Path) { plan(Path, Old); }
  void makeNew(const std::string &Path) { plan(Path, New); }
  void setAside(const std::string &Path) { plan(Path, Aside); }

  llvm::Error apply() const;
  /// Makes the planned files old for good, so that a plain `make` redoes them.
  void applyLastingly() const;
  /// Restores each file that the build has not written since apply().
  static llvm::Error undo(const BuildState &State);

private:
  /// If two are planned for one file, the later in this list wins.
  enum Change { New, Old, Aside };

  void plan(const std::string &Path, Change Wanted);

  const BuildState &State;
  std::map<std::string, Change> Planned;
};

} // namespace hotweave

#endif
