#include "utils/hotweave/project/TreeStates.h"
#include "profile/support/LinkerArguments.h"
#include "profile/support/Messages.h"
#include "utils/hotweave/link/Transaction.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include <climits>
#include <sys/inotify.h>
#include <unistd.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace hotweave {

/// Replaces \p To atomically. The owner, mode, times and capabilities are kept.
static Error copyExactly(const std::string &From, const std::string &To) {
  std::string Copy = hiddenNameBeside(To, "copy");
  if (Error Cause =
          outputOf({"cp", "-a", "--remove-destination", "--", From, Copy})
              .takeError())
    return Cause;
  return errorAt(To, fs::rename(Copy, To));
}

Error TreeStates::beginRound() const {
  if (Error Cause = Files.empty() ? emptyFolder(Folder) : Error::success())
    return Cause;
  return writeFile(marker(), "");
}

Error TreeStates::endPlainRound(const Words &Candidates) {
  for (const std::string &Path : Candidates) {
    if (!changedSince(Path, marker()) || !fs::is_regular_file(Path) ||
        isObjectOrArchive(Path))
      continue;
    Files.push_back({Path, Folder + "/plain-" + utostr(Files.size())});
    if (Error Cause = copyExactly(Path, Files.back().Plain))
      return Cause;
  }
  return Error::success();
}

/// A file that has only grown, as a log does, counts as the same.
static bool differs(const std::string &Earlier, const std::string &Later) {
  if (fs::is_symlink_file(Earlier) || fs::is_symlink_file(Later))
    return true;
  auto Old = MemoryBuffer::getFile(Earlier), New = MemoryBuffer::getFile(Later);
  return Old && New && !(*New)->getBuffer().starts_with((*Old)->getBuffer());
}

Error TreeStates::endOptimizedRound() {
  erase_if(Files, [&](const File &Each) {
    if (!fs::exists(Each.Place))
      return !fs::is_directory(sys::path::parent_path(Each.Place));
    return !changedSince(Each.Place, marker()) ||
           !differs(Each.Plain, Each.Place);
  });
  for (File &Each : Files) {
    if (!fs::exists(Each.Place))
      continue;
    Each.Optimized = Each.Plain + "-optimized";
    if (Error Cause = copyExactly(Each.Place, Each.Optimized))
      return Cause;
  }
  return Error::success();
}

/// Returns whether the command opened one of the files. A file that the command
/// itself writes is dropped from those that are swapped.
Expected<bool> TreeStates::warmUp(Measurement &Timing) {
  int Events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
  scope_exit Close([&] { close(Events); });
  std::map<std::string, std::string> Stamps;
  for (const File &Each : Files) {
    inotify_add_watch(Events, Each.Place.c_str(), IN_OPEN);
    Stamps[Each.Place] = stampOf(Each.Place);
  }
  if (Error Cause = Timing.warmUp())
    return Cause;
  erase_if(Files, [&](const File &Each) {
    return stampOf(Each.Place) != Stamps[Each.Place];
  });
  char Event[sizeof(inotify_event) + NAME_MAX + 1];
  return read(Events, Event, sizeof Event) > 0;
}

Error TreeStates::putInPlace(Contender Build) const {
  for (const File &Each : Files) {
    const std::string &Version =
        Build == Contender::Baseline ? Each.Plain : Each.Optimized;
    if (Error Cause = Version.empty() ? removeFile(Each.Place)
                                      : copyExactly(Version, Each.Place))
      return Cause;
  }
  return Error::success();
}

static Expected<Interval>
compareByRebuilding(Measurement &Timing,
                    function_ref<Error(Contender)> Rebuild) {
  reportNote("--measure opens no program in the tree, so the build runs again "
             "for each change between the two builds");
  Contender InPlace = Contender::Optimized;
  auto Switch = [&](Contender Build) {
    return std::exchange(InPlace, Build) == Build ? Error(Error::success())
                                                  : Rebuild(Build);
  };
  Expected<Interval> Gain = Timing.compare(Switch);
  if (!Gain)
    return Gain.takeError();
  if (Error Cause = Switch(Contender::Optimized))
    return Cause;
  return Gain;
}

Expected<Interval> TreeStates::compare(Measurement &Timing,
                                       function_ref<Error(Contender)> Rebuild) {
  scope_exit RemoveCopies(
      [&] { std::ignore = fs::remove_directories(Folder); });
  Expected<bool> UsesTree = warmUp(Timing);
  if (!UsesTree)
    return UsesTree.takeError();
  if (!*UsesTree)
    return compareByRebuilding(Timing, Rebuild);
  Words Places;
  for (const File &Each : Files)
    Places.push_back(Each.Place);
  Interval Gain;
  if (Error Cause = Transaction::borrow(Places, [&](int) {
        return Timing
            .compare([&](Contender Build) { return putInPlace(Build); })
            .moveInto(Gain);
      }))
    return Cause;
  return Gain;
}

} // namespace hotweave
