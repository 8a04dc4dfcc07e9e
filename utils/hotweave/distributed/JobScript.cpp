#include "utils/hotweave/distributed/JobScript.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include <csignal>

using namespace llvm;

namespace hotweave {

/// A shell's status for a process that a signal ended is this plus the signal.
static constexpr int SignalStatus = 128;

/// The module's name is there for whoever finds the script in a queue. The
/// compiler runs in the background, since a shell runs no trap while it
/// waits for a command in the foreground.
static constexpr const char *ScriptText = R"(#!/bin/sh
module={3}
cd {0} || exit
{1} </dev/null >{2}.log 2>&1 &
trap 'kill $!' HUP INT TERM
wait $!
status=$?
echo $status >{2}.status
exit $status
)";

Error JobScript::write(const Words &CommonArguments,
                       const std::string &WorkingFolder) const {
  // The object stays in the job's folder until the job is known to be done. So
  // an attempt that was given up for lost can leave nothing behind.
  Words Command;
  for (const std::string &Word :
       concat<const std::string>(CommonArguments, Job.Arguments))
    Command.push_back(
        shellQuoted(Word == Job.Outputs.front() ? Stem + ".o" : Word));
  std::string Text =
      formatv(ScriptText, shellQuoted(WorkingFolder), join(Command, " "),
              shellQuoted(Stem), shellQuoted(Job.Name));
  if (Error Cause = writeFile(path(), Text))
    return Cause;
  return errorAt(path(), sys::fs::setPermissions(path(), sys::fs::owner_all));
}

static std::string textIn(const Twine &Path) {
  auto File = MemoryBuffer::getFile(Path);
  return File ? (*File)->getBuffer().rtrim().str() : "";
}

JobScript::Ending JobScript::ending() const {
  int Status = 0;
  if (!to_integer(textIn(Stem + ".status"), Status))
    return Lost;
  // On a network file system, the status may be seen before the object.
  if (Status == 0)
    return sys::fs::exists(Stem + ".o") ? Succeeded : Lost;
  bool IsKilled = is_contained(
      {SIGHUP, SIGINT, SIGKILL, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU},
      Status - SignalStatus);
  return IsKilled ? Killed : Failed;
}

std::string JobScript::messages() const { return textIn(Stem + ".log"); }

std::string JobScript::launcherMessages() const {
  return textIn(launcherLog());
}

Error JobScript::reset() const { return removeFile(Stem + ".status"); }

Error JobScript::deliver() const {
  return errorAt(Job.Outputs.front(),
                 sys::fs::rename(Stem + ".o", Job.Outputs.front()));
}

} // namespace hotweave
