// Picks the subcommand, parses its options and runs it.

#include "utils/hotweave/Subcommand.h"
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
  if (!cl::ParseCommandLineOptions(
          Args.size(), Args.data(),
          "makes a program faster by relinking it from a profile\n", &errs()))
    return ExitUsage;
  if (!Chosen)
    return usageError("no command given; see 'hotweave --help'");
  return Chosen->Run(Command);
}

/// Under BOLT's name, with or without a version, this is that tool, whose only
/// status for failure is 1.
static int runByName(std::vector<const char *> Args) {
  if (Args.empty() || !sys::path::filename(Args[0]).starts_with("merge-fdata"))
    return run(std::move(Args));
  Args.insert(Args.begin() + 1, "merge-fdata");
  return run(std::move(Args)) == ExitDone ? ExitDone : ExitFailed;
}

int main(int Argc, char **Argv) {
  int Status = runByName({Argv, Argv + Argc});
  outs().flush();
  if (std::error_code Cause = outs().error()) {
    outs().clear_error();
    return exitWith(createFileError("standard output", Cause));
  }
  return Status;
}
