#include "passes/distributed/DistributedLink.h"
#include "passes/distributed/IndexFile.h"
#include "passes/distributed/JobCommand.h"
#include "passes/distributed/JobList.h"
#include "passes/host/LinkedFiles.h"
#include "profile/support/Distribution.h"
#include "profile/support/Failure.h"
#include "profile/support/LinkerArguments.h"
#include "profile/support/Messages.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/IRObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/ManagedStatic.h"
#include "llvm/Support/Path.h"
#include <fcntl.h>
#include <sys/socket.h>
#include <thread>
#include <unistd.h>

using namespace llvm;

namespace hotweave {
namespace {

/// Runs as lld exits. lld ends with `_exit`, which runs no ordinary destructor,
/// but it destroys LLVM's managed statics first.
struct LastStep {
  ~LastStep() {
    if (Error Cause = Run ? Run() : Error::success()) {
      reportFailure(toString(std::move(Cause)));
      _exit(EXIT_FAILURE);
    }
  }

  std::function<Error()> Run;
};

} // namespace

static ManagedStatic<LastStep> AtExit;

/// Where `--thinlto-index-only` writes the index of the module \p Name.
static std::string indexPathOf(StringRef Name, const Words &Command) {
  std::string Replacement = lastLtoValue(Command, "thinlto-prefix-replace");
  auto [Old, Rest] = StringRef(Replacement).split(';');
  SmallString<128> Path(Name);
  sys::path::replace_path_prefix(Path, Old, Rest.split(';').first);
  return (Path + ".thinlto.bc").str();
}

/// An index is empty if its module takes no part in ThinLTO. If the link has
/// failed, the index is missing, or is an earlier link's and has its brief.
static bool awaitsBrief(const std::string &Path) {
  auto Index = MemoryBuffer::getFile(Path);
  if (!Index || (*Index)->getBufferSize() == 0)
    return false;
  std::optional<StringRef> Attached =
      expectedToOptional(attachmentOf((*Index)->getBuffer()));
  return Attached && Attached->empty();
}

static bool holdsBitcode(const LinkedFile &File) {
  return !errorToBool(
      object::IRObjectFile::findBitcodeInMemBuffer(File.Bytes).takeError());
}

static Error briefIndexFiles(const LinkKnowledge &Link, const Words &Command) {
  LinkedFiles Inputs(Command);
  ThinLinkFiles Files;
  for (const LinkedFile &Each : Inputs.files())
    if (std::string Path = indexPathOf(Each.Name, Command);
        holdsBitcode(Each) && awaitsBrief(Path)) {
      Files.Jobs.push_back({Path, Each.Name, Each.Name});
      Files.Modules[Each.Name] = Each.Bytes;
    }
  return briefJobs(Link, Files);
}

/// Answers the distributor's two requests.
static void serveDistributor(int Socket, const Words &Command,
                             LinkKnowledge (*Knowledge)()) {
  std::optional<Words> Request = receiveWords(Socket);
  if (!Request || Request->size() != 2)
    return;
  LinkKnowledge Link = Knowledge();
  Words Objects;
  Error Cause = prepareJobs(Link, Command, Request->front(), Request->back())
                    .moveInto(Objects);
  sendWords(Socket, {toString(std::move(Cause))});

  if (!receiveWords(Socket))
    return;
  if (Link.Cache)
    AtExit->Run = [Link, Made = Link.Cache->identifyJobObjects(Objects)] {
      return Link.Cache->keepJobObjects(Made);
    };
  sendWords(Socket, {""});
}

static bool isOwnDistributor(StringRef Path) {
  return sys::path::filename(Path) == DistributorName;
}

static Error awaitDistributor(const Words &Command, Words Distributors,
                              LinkKnowledge (*Knowledge)()) {
  if (!isOwnDistributor(Distributors.back()))
    return failure("give --thinlto-distributor before Hotweave's flags");
  erase_if(Distributors, isOwnDistributor);
  if (!Distributors.empty())
    setenv(NextDistributorVariable, Distributors.back().c_str(), /*replace=*/1);
  else if (std::string Obstacle = obstacleToJobs(Command); !Obstacle.empty())
    return failure("a job cannot follow " + Obstacle +
                   "; remove it, or link without a launcher");

  // A link that was killed may have had this process's ID. Its indexes would
  // pass for those of this link. lld reports a missing folder itself.
  for (const std::string &Path :
       expectedToOptional(listJobIndexes(Command)).value_or(Words()))
    if (std::error_code Cause = sys::fs::remove(Path))
      return createFileError(Path, Cause);

  int Ends[2];
  // The distributor inherits only its own end, so that it sees lld die.
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, Ends) != 0 ||
      fcntl(Ends[1], F_SETFD, 0) != 0)
    return systemFailure("cannot connect to the distributor");
  setenv(LinkSocketVariable, itostr(Ends[1]).c_str(), /*replace=*/1);
  std::thread([=, Socket = Ends[0]] {
    serveDistributor(Socket, Command, Knowledge);
    shutdown(Socket, SHUT_RDWR);
  }).detach();
  return Error::success();
}

static bool writesOnlyIndexes(const Words &Command) {
  return !lastOption(Command, {"thinlto-index-only"}).empty() ||
         any_of(optionValues(Command, "plugin-opt"), [](StringRef Option) {
           return Option.starts_with("thinlto-index-only");
         });
}

Error briefJobsOfLink(const Words &Command, LinkKnowledge (*Knowledge)()) {
  if (writesOnlyIndexes(Command)) {
    AtExit->Run = [=] { return briefIndexFiles(Knowledge(), Command); };
    return Error::success();
  }
  Words Distributors = optionValues(Command, "thinlto-distributor");
  if (any_of(Distributors, isOwnDistributor))
    return awaitDistributor(Command, Distributors, Knowledge);
  // Arguments of the user's own may load the plugin into the jobs.
  if (Distributors.empty() || Distributors.back().empty() ||
      !lastOption(Command, {"thinlto-remote-compiler-arg"}).empty())
    return Error::success();
  return failure("the distributor's jobs would run without Hotweave; use "
                 "'hotweave flags --distributor'");
}

} // namespace hotweave
