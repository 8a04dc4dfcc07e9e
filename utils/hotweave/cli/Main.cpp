// Picks the subcommand, parses its options and runs it.

#include "profile/support/Distribution.h"
#include "utils/hotweave/cli/Subcommand.h"
#include "utils/hotweave/distributed/Distributor.h"
#include "utils/hotweave/project/CompilerWrapper.h"
#include "utils/hotweave/project/RustcWrapper.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace hotweave;

static void printVersion(raw_ostream &Out) {
  Out << "hotweave " HOTWEAVE_VERSION " (LLVM " LLVM_VERSION_STRING ")\n";
}

static int run(std::vector<const char *> Args) {
  const Subcommand *Chosen =
      Args.size() > 1 ? Subcommand::find(Args[1]) : nullptr;
  if (!Chosen && Args.size() > 1 && Args[1][0] != '-')
    return usageError("unknown command '" + Twine(Args[1]) +
                      "'; see 'hotweave --help'");

  std::vector<std::string> Command;
  if (Chosen && Chosen->Words == Subcommand::TakesCommand)
    Command = takeCommand(Args);

  cl::SetVersionPrinter(printVersion);
  cl::HideUnrelatedOptions(ArrayRef<const cl::OptionCategory *>());
  const cl::SubCommand *Owner =
      Chosen ? Chosen : &cl::SubCommand::getTopLevel();
  if (!parseOptions(Args,
                    "makes a program faster by relinking it from a profile\n",
                    *Owner))
    return ExitUsage;
  if (!Chosen)
    return usageError("no command given; see 'hotweave --help'");
  return Chosen->Run(Command);
}

/// BOLT's tool has 1 as its only status for failure.
static int runAsMergeFdata(std::vector<const char *> Args) {
  Args.insert(Args.begin() + 1, "merge-fdata");
  return run(std::move(Args)) == ExitDone ? ExitDone : ExitFailed;
}

/// Cargo passes on its own subcommand's name, `hotweave`.
static int runForCargo(std::vector<const char *> Args) {
  if (Args.size() > 1 && StringRef(Args[1]) == "hotweave")
    Args.erase(Args.begin() + 1);
  Args[0] = "hotweave";
  Args.insert(Args.begin() + 1, "cargo");
  return run(std::move(Args));
}

static int exitAsWrapped(Expected<int> Status) {
  return Status ? *Status : exitWith(Status.takeError());
}

/// This is a multi-call binary: under another name it is another tool.
static int runByName(std::vector<const char *> Args) {
  if (Args.empty())
    return run(std::move(Args));
  StringRef Name = sys::path::filename(Args[0]);
  Words Arguments(Args.begin() + 1, Args.end());
  if (Name == "hotweave-cc")
    return exitAsWrapped(standInForClang(Language::C, Arguments));
  if (Name == "hotweave-c++")
    return exitAsWrapped(standInForClang(Language::Cxx, Arguments));
  if (Name == "hotweave-rustc")
    return exitAsWrapped(wrapRustc(Arguments));
  if (Name == DistributorName)
    return exitWith(distribute(Arguments));
  if (Name == "cargo-hotweave")
    return runForCargo(std::move(Args));
  // The name may end in a version, as in `merge-fdata-22`.
  if (Name.starts_with("merge-fdata"))
    return runAsMergeFdata(std::move(Args));
  return run(std::move(Args));
}

int main(int Argc, char **Argv) {
  failWhenOutOfMemory();
  int Status = runByName({Argv, Argv + Argc});
  outs().flush();
  if (std::error_code Cause = outs().error()) {
    outs().clear_error();
    return exitWith(createFileError("standard output", Cause));
  }
  return Status;
}
