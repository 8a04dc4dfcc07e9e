// Lets `--measure` alternate between two states of a tree, as its build made
// them: with the plain programs, and with the optimised ones.
//
// The states differ in the programs and in whatever the build derives from
// them, such as stripped copies and checksums. So the files that both rounds
// wrote are swapped, and at the end the build's own files are put back.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_TREESTATES_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_TREESTATES_H

#include "profile/support/Subprocess.h"
#include "utils/hotweave/measure/Measure.h"

namespace hotweave {

class TreeStates {
public:
  /// \p Folder is for the copies.
  explicit TreeStates(std::string Folder) : Folder(std::move(Folder)) {}

  /// Call this before each of the two rounds.
  llvm::Error beginRound() const;
  /// Call these after their rounds. \p Candidates are all files that the build
  /// may have written.
  llvm::Error endPlainRound(const Words &Candidates);
  llvm::Error endOptimizedRound();

  /// If the measured command opens none of the files that differ, it must be
  /// running copies from elsewhere. Only the build can replace those, so then
  /// \p Rebuild is called for each change of state.
  llvm::Expected<Interval>
  compare(Measurement &Timing,
          llvm::function_ref<llvm::Error(Contender)> Rebuild);

private:
  struct File {
    std::string Place, Plain;
    /// Empty if the optimised state has no such file.
    std::string Optimized;
  };

  std::string marker() const { return Folder + "/marker"; }
  llvm::Expected<bool> warmUp(Measurement &Timing);
  llvm::Error putInPlace(Contender Build) const;

  std::string Folder;
  std::vector<File> Files;
};

} // namespace hotweave

#endif
