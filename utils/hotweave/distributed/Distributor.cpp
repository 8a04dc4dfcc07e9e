#include "utils/hotweave/distributed/Distributor.h"
#include "profile/support/CacheFiles.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/distributed/JobRunner.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <fcntl.h>
#include <sys/prctl.h>

using namespace llvm;

namespace hotweave {

static Error askPlugin(int Socket, const Words &Request) {
  sendWords(Socket, Request);
  std::optional<Words> Answer = receiveWords(Socket);
  if (!Answer)
    return failure("the linker has ended");
  return Answer->front().empty() ? Error::success() : failure(Answer->front());
}

/// A launcher may leave a process behind, such as a shared ssh connection. That
/// must not hold the link's locks.
static void keepDescriptorsFromChildren() {
  for (StringRef Path :
       expectedToOptional(listFolder("/proc/self/fd")).value_or(Words()))
    if (int Number;
        to_integer(sys::path::filename(Path), Number) && Number > STDERR_FILENO)
      fcntl(Number, F_SETFD, FD_CLOEXEC);
}

static Error launchJobs(const std::string &ListPath, const Launching &Wish,
                        const std::string &Folder, const sigset_t &Held) {
  Expected<DistributedJobs> List = DistributedJobs::read(ListPath);
  if (!List)
    return List.takeError();
  keepDescriptorsFromChildren();
  return runJobs(*List, Wish, Folder, Held);
}

Error distribute(Words Arguments) {
  Launching Wish = Launching::takeFrom(Arguments);
  int Socket = -1;
  if (Arguments.empty() || !to_integer(variable(LinkSocketVariable), Socket))
    return failure(DistributorName + " is for lld to run, with the flags of "
                                     "'hotweave flags --distributor'");
  std::string Next = variable(NextDistributorVariable);
  if (!Next.empty() && !Wish.Launcher.empty())
    return failure("the link has a distributor of its own, " + Next +
                   "; give either that or --launcher");
  fcntl(Socket, F_SETFD, FD_CLOEXEC);
  sigset_t Held = holdEndingSignals();
  // The jobs are of no use once the linker has gone.
  prctl(PR_SET_PDEATHSIG, SIGTERM);

  // lld puts the list and the indexes beside its output, so the nodes see that
  // folder.
  Expected<std::string> Here = workingDirectory();
  if (!Here)
    return Here.takeError();
  std::string ListPath = Arguments.back();
  // LLVM's own function for this would replace each `%` in the path.
  std::string Folder =
      sys::path::parent_path(resolvePath(*Here, ListPath)).str() +
      "/.hotweave-jobs-XXXXXX";
  if (!mkdtemp(Folder.data()))
    return systemFailure("cannot make " + Folder);
  scope_exit Remove([&] { std::ignore = sys::fs::remove_directories(Folder); });
  // A farm may read the modules as another user.
  if (!Next.empty())
    if (std::error_code Cause = sys::fs::setPermissions(
            Folder, sys::fs::owner_all | sys::fs::all_exe))
      return createFileError(Folder, Cause);
  if (Error Cause = askPlugin(Socket, {ListPath, Folder}))
    return Cause;

  Arguments.insert(Arguments.begin(), Next);
  if (Error Cause = Next.empty() ? launchJobs(ListPath, Wish, Folder, Held)
                                 : runDistributor(Arguments, Held))
    return Cause;
  return askPlugin(Socket, {""});
}

} // namespace hotweave
