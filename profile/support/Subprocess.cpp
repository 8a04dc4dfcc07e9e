#include "profile/support/Subprocess.h"
#include "profile/support/Failure.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"
#include <csignal>
#include <cstring>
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

Words throughShell(StringRef Line) { return {"/bin/sh", "-c", Line.str()}; }

bool isPlainWord(StringRef Word) {
  return all_of(Word, [](char Each) {
    return isAlnum(Each) || !isASCII(Each) ||
           StringRef("+,-./:=@_~%").contains(Each);
  });
}

std::string shellQuoted(StringRef Word) {
  if (!Word.empty() && isPlainWord(Word))
    return Word.str();
  return "'" + join(split(Word, '\''), "'\\''") + "'";
}

static std::optional<std::string> findProgram(StringRef Name,
                                              StringRef Directory = "") {
  ErrorOr<std::string> Found = sys::findProgramByName(Name);
  if (!Found)
    return std::nullopt;
  SmallString<128> Path(*Found);
  if (!Directory.empty())
    sys::path::make_absolute(Directory, Path);
  if (!sys::fs::can_execute(Path))
    return std::nullopt;
  return *Found;
}

/// Starts \p Program. \p Prepare runs in the child, and sets errno if it fails.
static Expected<pid_t> spawn(const std::string &Program,
                             ArrayRef<std::string> Command, char **Environment,
                             function_ref<bool()> Prepare) {
  std::vector<char *> Argv = toArgv(Command);
  // The child sends errno here. A successful exec closes it unused.
  int Report[2];
  if (pipe2(Report, O_CLOEXEC) != 0)
    return systemFailure("cannot start '" + Command[0] + "'");
  pid_t Child = fork();
  if (Child == 0) {
    if (Prepare())
      execve(Program.c_str(), Argv.data(), Environment);
    std::ignore = write(Report[1], &errno, sizeof errno);
    _exit(EXIT_FAILURE);
  }
  int Cause = Child < 0 ? errno : 0;
  close(Report[1]);
  sys::RetryAfterSignal(-1, ::read, Report[0], &Cause, sizeof Cause);
  close(Report[0]);
  if (Cause == 0)
    return Child;
  if (Child > 0)
    sys::RetryAfterSignal(-1, waitpid, Child, nullptr, 0);
  errno = Cause;
  return systemFailure("cannot start '" + Command[0] + "'");
}

static bool redirect(int Stream, const char *Path, int Flags) {
  int File = open(Path, Flags | O_CLOEXEC, 0666);
  return File >= 0 && dup2(File, Stream) >= 0;
}

static bool enter(const Surroundings &Around) {
  for (int Descriptor : Around.Descriptors)
    fcntl(Descriptor, F_SETFD, 0);
  return (Around.Input.empty() ||
          redirect(STDIN_FILENO, Around.Input.c_str(), O_RDONLY)) &&
         (Around.Output.empty() ||
          redirect(STDOUT_FILENO, Around.Output.c_str(),
                   O_WRONLY | O_CREAT | O_TRUNC)) &&
         (Around.Directory.empty() || chdir(Around.Directory.c_str()) == 0);
}

static Error awaitSuccess(const Twine &What, pid_t Child) {
  int Status = 0;
  if (sys::RetryAfterSignal(-1, waitpid, Child, &Status, 0) < 0)
    return systemFailure("cannot wait for " + What);
  if (WIFSIGNALED(Status))
    return failure(What + " failed: " + strsignal(WTERMSIG(Status)));
  if (Status != 0)
    return failure(What + " failed: exit status " + Twine(WEXITSTATUS(Status)));
  return Error::success();
}

static Error runToEnd(const Twine &What, const Words &Command,
                      const Surroundings &Around,
                      function_ref<bool()> Prepare) {
  std::optional<std::string> Program =
      findProgram(Command[0], Around.Directory);
  if (!Program)
    return failure("cannot run '" + Command[0] + "': no such program");
  std::vector<char *> Environment;
  if (Around.Environment)
    Environment = toArgv(*Around.Environment);
  outs().flush();
  Expected<pid_t> Child = spawn(
      *Program, Command, Around.Environment ? Environment.data() : environ,
      [&] { return enter(Around) && Prepare(); });
  if (!Child)
    return Child.takeError();
  return awaitSuccess(What, *Child);
}

static void closeAsExecWould(int Kept) {
  std::vector<int> Open;
  std::error_code Cause;
  for (sys::fs::directory_iterator Entry("/proc/self/fd", Cause), End;
       !Cause && Entry != End; Entry.increment(Cause))
    if (int Number; to_integer(sys::path::filename(Entry->path()), Number))
      Open.push_back(Number);
  for (int Descriptor : Open)
    if (Descriptor != Kept && fcntl(Descriptor, F_GETFD) == FD_CLOEXEC)
      close(Descriptor);
}

Error runForked(const Twine &What, int Kept, function_ref<int()> Work) {
  outs().flush();
  pid_t Parent = getpid(), Child = fork();
  if (Child < 0)
    return systemFailure("cannot start " + What);
  if (Child > 0)
    return awaitSuccess(What, Child);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  closeAsExecWould(Kept);
  _exit(getppid() == Parent ? Work() : EXIT_FAILURE);
}

Error runProgram(const Twine &What, const Words &Command,
                 const Surroundings &Around) {
  return runToEnd(What, Command, Around, [] { return true; });
}

Expected<std::string> outputOf(const Words &Command,
                               const Surroundings &Around) {
  int File = memfd_create("output", MFD_CLOEXEC);
  if (File < 0)
    return systemFailure("cannot start '" + Command[0] + "'");
  scope_exit Close([&] { close(File); });
  Error Failed = runToEnd("'" + Command[0] + "'", Command, Around, [&] {
    return redirect(STDIN_FILENO, "/dev/null", O_RDONLY) &&
           dup2(File, STDOUT_FILENO) >= 0 && dup2(File, STDERR_FILENO) >= 0;
  });
  SmallString<0> Printed;
  lseek(File, 0, SEEK_SET);
  if (Error Cause = sys::fs::readNativeFileToEOF(File, Printed))
    return joinErrors(std::move(Failed), std::move(Cause));
  StringRef Text = Printed.str().rtrim();
  if (Failed)
    return failure(toString(std::move(Failed)) + (Text.empty() ? "" : "\n") +
                   Text);
  return Text.str();
}

Expected<std::unique_ptr<Subprocess>>
Subprocess::start(ArrayRef<std::string> Words, int Input) {
  std::optional<std::string> Program = findProgram(Words[0]);
  if (!Program)
    return failure("'" + Words[0] + "' is not installed");
  std::unique_ptr<Subprocess> Tool(
      new Subprocess(sys::path::filename(Words[0])));
  int Pipe[2];
  Tool->Messages = memfd_create("messages", MFD_CLOEXEC);
  if (Tool->Messages < 0 || pipe2(Pipe, O_CLOEXEC) != 0)
    return systemFailure("cannot start '" + Words[0] + "'");
  Tool->Output = Pipe[0];

  Expected<pid_t> Child = spawn(*Program, Words, environ, [&] {
    sigset_t None;
    sigemptyset(&None);
    sigprocmask(SIG_SETMASK, &None, nullptr);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    bool HasInput = Input < 0 ? redirect(STDIN_FILENO, "/dev/null", O_RDONLY)
                              : dup2(Input, STDIN_FILENO) >= 0;
    return HasInput && dup2(Pipe[1], STDOUT_FILENO) >= 0 &&
           dup2(Tool->Messages, STDERR_FILENO) >= 0;
  });
  close(Pipe[1]);
  if (!Child)
    return Child.takeError();
  Tool->Id = *Child;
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
