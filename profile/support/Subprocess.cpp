#include "profile/support/Subprocess.h"
#include "profile/support/Failure.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include <csignal>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace hotweave {

static constexpr off_t LongestMessage = 600;

std::vector<char *> toArgv(ArrayRef<std::string> Words) {
  std::vector<char *> Argv;
  for (const std::string &Word : Words)
    Argv.push_back(const_cast<char *>(Word.c_str()));
  Argv.push_back(nullptr);
  return Argv;
}

Error systemFailure(const Twine &What) {
  std::string Cause = sys::StrError();
  return failure(What + ": " + Cause);
}

Expected<std::unique_ptr<Subprocess>>
Subprocess::start(ArrayRef<std::string> Words, int Input) {
  ErrorOr<std::string> Program = sys::findProgramByName(Words[0]);
  if (!Program || !sys::fs::can_execute(*Program))
    return failure("'" + Words[0] + "' is not installed");
  std::unique_ptr<Subprocess> Tool(
      new Subprocess(sys::path::filename(Words[0])));
  int Pipe[2];
  Tool->Messages = memfd_create("messages", MFD_CLOEXEC);
  if (Tool->Messages < 0 || pipe2(Pipe, O_CLOEXEC) != 0)
    return systemFailure("cannot start '" + Words[0] + "'");
  Tool->Output = Pipe[0];

  std::vector<char *> Argv = toArgv(Words);
  Tool->Id = fork();
  if (Tool->Id == 0) {
    sigset_t None;
    sigemptyset(&None);
    sigprocmask(SIG_SETMASK, &None, nullptr);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(Input < 0 ? ::open("/dev/null", O_RDONLY | O_CLOEXEC) : Input, 0);
    dup2(Pipe[1], 1);
    dup2(Tool->Messages, 2);
    execv(Program->c_str(), Argv.data());
    _exit(127);
  }
  close(Pipe[1]);
  if (Tool->Id < 0)
    return systemFailure("cannot start '" + Words[0] + "'");
  return Tool;
}

Expected<std::string> Subprocess::run(ArrayRef<std::string> Words) {
  Expected<std::unique_ptr<Subprocess>> Tool = start(Words);
  if (!Tool)
    return Tool.takeError();
  Expected<StringRef> Output = (*Tool)->peek(SIZE_MAX);
  if (!Output)
    return Output.takeError();
  if (Error Cause = (*Tool)->wait())
    return Cause;
  return Output->str();
}

Subprocess::~Subprocess() {
  if (Id > 0) {
    kill(Id, SIGKILL);
    consumeError(wait());
  }
  for (int Descriptor : {Output, Messages})
    if (Descriptor >= 0)
      close(Descriptor);
}

Expected<size_t> Subprocess::read(MutableArrayRef<char> Space) {
  return sys::fs::readNativeFile(Output, Space);
}

void Subprocess::interrupt() {
  Interrupted = true;
  kill(Id, SIGINT);
}

Error Subprocess::wait() {
  int Status = 0;
  if (sys::RetryAfterSignal(-1, waitpid, std::exchange(Id, -1), &Status, 0) < 0)
    return systemFailure("cannot wait for " + name());
  if (Status == 0 ||
      (Interrupted && WIFSIGNALED(Status) && WTERMSIG(Status) == SIGINT))
    return Error::success();
  if (WIFSIGNALED(Status))
    return failure(
        name() + " was ended by signal " + Twine(WTERMSIG(Status)) +
        (WTERMSIG(Status) == SIGKILL ? ", as when memory runs out: " : ": ") +
        messages());
  return failure(name() + " failed: " + messages());
}

std::string Subprocess::messages() const {
  char Tail[LongestMessage];
  off_t Start =
      std::max<off_t>(lseek(Messages, 0, SEEK_END) - LongestMessage, 0);
  ssize_t Size =
      std::max<ssize_t>(pread(Messages, Tail, sizeof Tail, Start), 0);
  SmallVector<StringRef> Words;
  SplitString(StringRef(Tail, Size), Words);
  return join(Words, " ");
}

} // namespace hotweave
