#include "utils/hotweave/project/CompilerWrapper.h"
#include "profile/support/CacheFiles.h"
#include "profile/support/Failure.h"
#include "utils/hotweave/project/BuildSystems.h"
#include "utils/hotweave/project/FatObjects.h"
#include "utils/hotweave/project/LinkRecord.h"
#include "utils/hotweave/project/ProfileChoice.h"
#include "utils/hotweave/project/WrappedLink.h"
#include "utils/hotweave/support/Files.h"
#include "llvm/Support/Program.h"
#include <unistd.h>

using namespace llvm;

namespace hotweave {

Error becomeProgram(const Words &Command) {
  execvp(Command[0].c_str(), toArgv(Command).data());
  return systemFailure("cannot run '" + Command[0] + "'");
}

Expected<int> statusOf(const Words &Command) {
  ErrorOr<std::string> Program = sys::findProgramByName(Command[0]);
  if (!Program)
    return failure("cannot run '" + Command[0] + "': no such program");
  std::string Fault;
  int Status = sys::ExecuteAndWait(*Program, to_vector_of<StringRef>(Command),
                                   std::nullopt, {}, 0, 0, &Fault);
  if (Status < 0)
    return failure(Command[0] + ": " + Fault);
  return Status;
}

Words Invocation::between(const Words &Before, const Words &After) const {
  Words Whole = Driver;
  for (const Words *Part : {&Before, &Given, &After})
    append_range(Whole, *Part);
  return Whole;
}

/// Seals the object that was made of \p Source, and notes where it came from.
static Error finishObject(const Invocation &Run, const std::string &Source,
                          const std::string &Follows) {
  std::string Path = Run.Command.objectFor(Source);
  auto Object = MemoryBuffer::getFile(Path);
  if (!Object)
    return createFileError(Path, Object.getError());
  std::string Bytes = (*Object)->getBuffer().str();
  // An object that stays unsealed is linked by its machine code.
  if (kindOfObject(**Object) == ObjectKind::Unsealed &&
      !assemblyReadsFiles(**Object)) {
    Bytes = sealed(Bytes);
    if (Error Cause = writeFile(Path, Bytes))
      return Cause;
  }
  Compilation Made{resolvePath(Run.Directory, Source),
                   resolvePath(Run.Directory, Path), Run.Directory, Follows};
  return Run.State.IsWritable ? Made.save(Run.State, contentHash(Bytes))
                              : Error::success();
}

static Expected<int> compileWithLto(const Invocation &Run) {
  Expected<int> Status = statusOf(
      Run.Command.DecidesOnLto
          ? Run.between()
          : Run.between({"--start-no-unused-arguments", "-flto=thin",
                         "-ffat-lto-objects", "--end-no-unused-arguments"}));
  if (!Status || *Status != 0)
    return Status;
  for (const std::string &Source : Run.Command.Sources)
    if (Error Cause = finishObject(Run, Source, ""))
      return Cause;
  return Status;
}

static Expected<int> compileWithoutLto(const Invocation &Run) {
  Expected<ProfileChoice> Choice = ProfileChoice::open(Run.State);
  if (!Choice)
    return Choice.takeError();
  Expected<Words> Flags =
      compileFlagsFor(Choice->forSources(Run.Command.Sources));
  if (!Flags)
    return Flags.takeError();
  Expected<int> Status = statusOf(Run.between(*Flags, {"-fno-lto"}));
  if (!Status || *Status != 0)
    return Status;
  for (const std::string &Source : Run.Command.Sources)
    if (Error Cause =
            finishObject(Run, Source, Choice->forSources(Source).Digest))
      return Cause;
  return Status;
}

/// GNU ld joins the inputs' bitcode sections into one that nothing can read.
static Expected<int> linkPartially(const Invocation &Run) {
  Expected<int> Status = statusOf(Run.between());
  if (!Status || *Status != 0)
    return Status;
  const std::string &Output = Run.Command.Output;
  if (Error Cause = copyWithoutUnsealedBitcode(Output, Output))
    return Cause;
  return Status;
}

Expected<int> standInForClang(Language Driver, const Words &Arguments) {
  Invocation Run;
  Run.Given = Arguments;
  if (Error Cause = workingDirectory().moveInto(Run.Directory))
    return Cause;
  if (Error Cause = BuildState::find(Run.Directory).moveInto(Run.State))
    return Cause;
  Run.Driver = {Run.State.Clang};
  if (Driver == Language::Cxx)
    Run.Driver.push_back("--driver-mode=g++");
  // Clang has the better message for a command that cannot be read.
  if (errorToBool(ClangCommand::parse(Arguments).moveInto(Run.Command)) ||
      isKnownFeatureTest(Run.Command, Run.Directory))
    return becomeProgram(Run.between());

  switch (Run.Command.Action) {
  case ClangCommand::Compile:
    // Code that is not optimised cannot be laid out.
    if (!Run.Command.Optimizes)
      break;
    return Run.State.UsesLto ? compileWithLto(Run) : compileWithoutLto(Run);
  case ClangCommand::PartialLink:
    return linkPartially(Run);
  case ClangCommand::Link:
    return linkProgram(Run);
  case ClangCommand::Other:
    break;
  }
  return becomeProgram(Run.between());
}

} // namespace hotweave
