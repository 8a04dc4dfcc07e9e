#include "utils/hotweave/project/Outdating.h"
#include "utils/hotweave/project/Fields.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include <fcntl.h>
#include <sys/stat.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace hotweave {

using Nanoseconds = int64_t;
static constexpr Nanoseconds Second = 1'000'000'000;

/// Some tools take a time of zero for a missing file, and zip needs a date
/// after 1979. This is in 1980. Sources may be older still, as in Nix, and then
/// the output has to be set aside.
static constexpr Nanoseconds LongAgo = 320'000'000 * Second;

static Nanoseconds timeOf(const std::string &Path) {
  fs::file_status Status;
  return fs::status(Path, Status)
             ? 0
             : Status.getLastModificationTime().time_since_epoch().count();
}

/// A failure is ignored here. It shows when the build does not link again.
static void setTime(const std::string &Path, Nanoseconds Time) {
  timespec Times[] = {{0, UTIME_OMIT}, {Time / Second, Time % Second}};
  utimensat(AT_FDCWD, Path.c_str(), Times, 0);
}

/// By the file system's clock and at its precision, as a build would see it.
static Expected<Nanoseconds> presentTime(const BuildState &State) {
  std::string Path = State.Folder + "/now";
  if (Error Cause = writeFile(Path, ""))
    return Cause;
  return timeOf(Path);
}

static std::string journalOf(const BuildState &State) {
  return State.Folder + "/journal";
}

static std::string asideFolderOf(const BuildState &State) {
  return State.Folder + "/aside";
}

void Outdating::plan(const std::string &Path, Change Wanted) {
  if (fs::is_regular_file(Path))
    Planned[Path] = std::max(Planned[Path], Wanted);
}

Error Outdating::apply() const {
  Expected<Nanoseconds> Now = presentTime(State);
  if (!Now)
    return Now.takeError();
  Fields Journal;
  for (const auto &[Path, Wanted] : Planned) {
    Journal["path"].push_back(Path);
    Journal["before"].push_back(itostr(timeOf(Path)));
    Journal["after"].push_back(itostr(Wanted == New ? *Now : LongAgo));
  }
  if (Error Cause = emptyFolder(asideFolderOf(State)))
    return Cause;
  if (Error Cause = Journal.write(journalOf(State)))
    return Cause;
  for (auto [Number, Entry] : enumerate(Planned)) {
    const auto &[Path, Wanted] = Entry;
    // A file on another file system cannot be moved, and is only made old.
    if (Wanted != Aside ||
        fs::rename(Path, asideFolderOf(State) + "/" + utostr(Number)))
      setTime(Path, Wanted == New ? *Now : LongAgo);
  }
  return Error::success();
}

void Outdating::applyLastingly() const {
  for (const auto &[Path, Wanted] : Planned)
    if (Wanted != New)
      setTime(Path, LongAgo);
}

/// Whether \p Found is what a file system with coarser times made of \p Set.
static bool isRounded(Nanoseconds Found, Nanoseconds Set) {
  return Found == Set || Found == Set - Set % Second;
}

Error Outdating::undo(const BuildState &State) {
  Fields Journal = Fields::read(journalOf(State));
  for (auto [Number, Entry] :
       enumerate(zip(Journal["path"], Journal["before"], Journal["after"]))) {
    auto [Path, Before, After] = Entry;
    std::string Aside = asideFolderOf(State) + "/" + utostr(Number);
    if (fs::exists(Aside)) {
      // If its folder has gone too, the build or the user has cleaned the tree.
      if (!fs::exists(Path))
        std::ignore = fs::rename(Aside, Path);
    } else if (isRounded(timeOf(Path), std::stoll(After))) {
      setTime(Path, std::stoll(Before));
    }
  }
  if (Error Cause = removeFile(journalOf(State)))
    return Cause;
  std::ignore = fs::remove_directories(asideFolderOf(State));
  return Error::success();
}

} // namespace hotweave
