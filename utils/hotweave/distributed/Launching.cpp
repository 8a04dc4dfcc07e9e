#include "utils/hotweave/distributed/Launching.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace hotweave {

static constexpr const char *LauncherOption = "--hotweave-launcher=",
                            *JobsOption = "--hotweave-jobs=",
                            *ProgressOption = "--hotweave-progress=",
                            *LauncherVariable = "HOTWEAVE_BUILD_LAUNCHER",
                            *JobsVariable = "HOTWEAVE_BUILD_JOBS";

Words Launching::arguments() const {
  Words Arguments;
  // In hexadecimal the command survives a shell that splits the flags.
  if (!Launcher.empty())
    Arguments.push_back(LauncherOption + toHex(Launcher));
  if (Jobs)
    Arguments.push_back(JobsOption + utostr(Jobs));
  if (ProgressStream != STDERR_FILENO)
    Arguments.push_back(ProgressOption + itostr(ProgressStream));
  return Arguments;
}

Launching Launching::takeFrom(Words &Arguments) {
  Launching Wish;
  erase_if(Arguments, [&](StringRef Word) {
    if (Word.consume_front(LauncherOption))
      return tryGetFromHex(Word, Wish.Launcher);
    if (Word.consume_front(JobsOption))
      return to_integer(Word, Wish.Jobs);
    return Word.consume_front(ProgressOption) &&
           to_integer(Word, Wish.ProgressStream);
  });
  return Wish;
}

void Launching::exportToEnvironment() const {
  setVariable(LauncherVariable, Launcher);
  setVariable(JobsVariable, utostr(Jobs));
}

Launching Launching::fromEnvironment() {
  Launching Wish{variable(LauncherVariable)};
  to_integer(variable(JobsVariable), Wish.Jobs);
  return Wish;
}

Words Launching::command() const {
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  SmallVector<const char *> Command;
  cl::TokenizeGNUCommandLine(Launcher, Saver, Command);
  return {Command.begin(), Command.end()};
}

Error Launching::check() const {
  Words Command = command();
  if (Command.empty() || Command.front().empty())
    return failure("--launcher takes a command");
  ErrorOr<std::string> Program = sys::findProgramByName(Command.front());
  if (!Program || !sys::fs::can_execute(*Program))
    return failure("cannot run the launcher '" + Command.front() +
                   "': no such program");
  return Error::success();
}

} // namespace hotweave
