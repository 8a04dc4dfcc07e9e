#include "utils/hotweave/link/OutputLock.h"
#include "profile/support/Failure.h"
#include "profile/support/Messages.h"
#include "profile/support/Subprocess.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FormatVariadic.h"
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;

namespace hotweave {

/// Tells the programs that a run starts which files it has locked.
static constexpr const char *HeldLocks = "HOTWEAVE_LOCKS";

static std::string entryFor(const std::string &Path) {
  struct stat Status = {};
  stat(Path.c_str(), &Status);
  return formatv(":{0}.{1}:", Status.st_dev, Status.st_ino);
}

bool OutputLock::isHeld(const std::string &Path) {
  int Descriptor = open(Path.c_str(), O_RDONLY | O_CLOEXEC);
  if (Descriptor < 0)
    return false;
  bool IsHeld = flock(Descriptor, LOCK_SH | LOCK_NB) != 0;
  close(Descriptor);
  return IsHeld;
}

bool OutputLock::isHeldAbove(const std::string &Path) {
  return StringRef(variable(HeldLocks)).contains(entryFor(Path));
}

Error OutputLock::take(const std::string &Path, StringRef Output) {
  File = open(Path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (File < 0)
    return systemFailure(Path);
  if (flock(File, LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK)
      return systemFailure("cannot lock " + Path);
    if (isHeldAbove(Path))
      return failure("the run that started this command is still optimising " +
                     Output + "; training must not link it again");
    reportNote("waiting for another run to finish with " + Output);
    if (sys::RetryAfterSignal(-1, flock, File, LOCK_EX) != 0)
      return systemFailure("cannot lock " + Path);
  }
  Name = entryFor(Path);
  setVariable(HeldLocks, variable(HeldLocks) + Name);
  return Error::success();
}

OutputLock::~OutputLock() {
  if (File < 0)
    return;
  if (!Name.empty()) {
    std::string Held = variable(HeldLocks);
    auto [Before, After] = StringRef(Held).split(Name);
    setVariable(HeldLocks, (Before + After).str());
  }
  // Closing would not unlock the file if the link has started a daemon, such as
  // a compiler cache's, which inherited the descriptor.
  flock(File, LOCK_UN);
  close(File);
}

} // namespace hotweave
