// `hotweave-record`: `hotweave record` as one file, to copy onto a server.

#include "utils/hotweave/cli/RecordOptions.h"
#include "utils/hotweave/cli/Subcommand.h"

using namespace llvm;
using namespace hotweave;

int main(int Argc, char **Argv) {
  failWhenOutOfMemory();
  // LLVM's own options are hidden before ours exist.
  cl::HideUnrelatedOptions(ArrayRef<const cl::OptionCategory *>());
  RecordOptions Options(cl::SubCommand::getTopLevel());
  cl::SetVersionPrinter([](raw_ostream &Out) {
    Out << "hotweave-record " HOTWEAVE_VERSION "\n";
  });

  std::vector<const char *> Args(Argv, Argv + Argc);
  std::vector<std::string> Command = takeCommand(Args);
  if (!parseOptions(Args,
                    "records a command ('-- COMMAND...') or running processes "
                    "(--pid, --cgroup)\n",
                    cl::SubCommand::getTopLevel()))
    return ExitUsage;
  Options.preferUnbound();
  return Options.run(Command);
}
