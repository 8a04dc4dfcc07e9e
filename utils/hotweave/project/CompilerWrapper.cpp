#include "utils/hotweave/project/CompilerWrapper.h"
#include "profile/support/Failure.h"
#include "profile/support/ScratchFolder.h"
#include "utils/hotweave/project/Compilations.h"
#include "utils/hotweave/project/Copies.h"
#include "utils/hotweave/project/RememberedLink.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Program.h"
#include <unistd.h>

using namespace llvm;

namespace hotweave {
namespace {

/// One run of the stand-in.
struct Invocation {
  /// The arguments as they were given, between flags of ours.
  Words between(const Words &Before, const Words &After) const;
  Expected<int> compile() const;
  Error link() const;

  BuildState State;
  std::string Directory;
  Words Driver, Given;
  ClangCommand Command;
};

} // namespace

Error becomeProgram(const Words &Command) {
  execvp(Command[0].c_str(), toArgv(Command).data());
  return systemFailure("cannot run '" + Command[0] + "'");
}

Words Invocation::between(const Words &Before, const Words &After) const {
  Words Whole = Driver;
  for (const Words *Part : {&Before, &Given, &After})
    append_range(Whole, *Part);
  return Whole;
}

Expected<int> Invocation::compile() const {
  // Ours come first, so that the build's own -flto or -fno-lto has its way.
  Expected<Words> Flags = State.compileFlags();
  if (!Flags)
    return Flags.takeError();
  if (State.UsesLto)
    return becomeProgram(between(*Flags, {}));
  if (!State.IsWritable)
    return becomeProgram(between(*Flags, {"-fno-lto"}));

  SmallString<128> Path;
  if (std::error_code Cause =
          sys::fs::createTemporaryFile("hotweave-headers", "txt", Path))
    return createFileError(Path, Cause);
  FileRemover Remover(Path);
  std::string HeaderList(Path);
  append_range(*Flags, flagsToListHeaders(HeaderList));
  Words Whole = between(*Flags, {"-fno-lto"});
  std::string Fault;
  int Status = sys::ExecuteAndWait(Whole[0], to_vector_of<StringRef>(Whole),
                                   std::nullopt, {}, 0, 0, &Fault);
  if (Status < 0)
    return failure(Whole[0] + ": " + Fault);
  if (Status == 0)
    if (Error Cause =
            rememberCompilation(State, Driver, Command, Directory, HeaderList))
      return Cause;
  return Status;
}

Error Invocation::link() const {
  ScratchFolder Scratch;
  if (!State.IsWritable)
    if (Error Cause = Scratch.create("hotweave-link", sys::fs::owner_all))
      return Cause;
  std::string Output = resolvePath(Directory, Command.Output);
  Expected<RememberedLink> Link = RememberedLink::begin(
      State, Driver, Command, Directory,
      State.IsWritable ? RememberedLink::folderFor(State, Output)
                       : Scratch.path());
  if (!Link)
    return Link.takeError();

  ProfileFiles Followed = findProfiles(State.Profiles, Link->programPath());
  // A failed link has no output, as with clang, so nothing is guarded.
  if (Error Cause = Transaction::run({}, [&](Transaction &Changes) {
        return Link->link(Changes, Followed, /*InPlace=*/true);
      }))
    return Cause;
  if (!Command.Strips)
    return Error::success();
  ErrorOr<sys::fs::perms> Access = sys::fs::getPermissions(Output);
  if (!Access)
    return createFileError(Output, Access.getError());
  Copy Stripped{Output, Copy::Runnable, *Access, {"--strip-all-gnu"}};
  return Stripped.derive(State, Link->binary(), Output);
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
  ClangCommand &Command = Run.Command;
  // Clang has the better message for what cannot be read.
  if (errorToBool(ClangCommand::parse(Arguments).moveInto(Command)) ||
      Command.Action == ClangCommand::Other)
    return becomeProgram(Run.between({}, {}));

  // Probes may look into their objects, or expect an unused call to fail to
  // link. Code that is not optimised cannot be laid out.
  bool IsOurs = !Command.isProbe(Run.Directory) &&
                (Command.Optimizes || !all_of(Command.Inputs, [](auto &Each) {
                   return Each.Type == ClangCommand::Input::Source;
                 }));
  if (Command.Action == ClangCommand::Compile)
    return IsOurs && Command.Optimizes ? Run.compile()
                                       : becomeProgram(Run.between({}, {}));
  // Only lld reads bitcode, and probes should try the linker that will be used.
  if (Command.Action == ClangCommand::PlainLink || !IsOurs)
    return becomeProgram(
        Run.between({}, {"--start-no-unused-arguments", "-fuse-ld=lld",
                         "--end-no-unused-arguments"}));

  if (Command.Output.empty())
    Command.Output = "a.out";
  if (Error Cause = Run.link())
    return Cause;
  return EXIT_SUCCESS;
}

} // namespace hotweave
