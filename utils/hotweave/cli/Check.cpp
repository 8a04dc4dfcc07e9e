// `hotweave check`: names every damaged file, line and cause.

#include "profile/binary/Binary.h"
#include "utils/hotweave/cli/Subcommand.h"
#include "utils/hotweave/profiles/Reporter.h"

using namespace llvm;
using namespace hotweave;

static int runCheck(ArrayRef<std::string>);

namespace {

Subcommand Check("check", "Find the damaged profiles among many", runCheck);

cl::list<std::string> Paths(cl::Positional, cl::OneOrMore,
                            cl::desc("<file or folder>..."), cl::sub(Check));
cl::opt<std::string>
    BinaryPath("binary", cl::value_desc("file"),
               cl::desc("The profiled binary, for inputs that need one"),
               cl::sub(Check));
cl::opt<std::string> DebugPath("debug-file", cl::value_desc("file"),
                               cl::desc("The file with the binary's symbols"),
                               cl::sub(Check));
cl::opt<unsigned> Jobs("jobs", cl::value_desc("n"),
                       cl::desc("Threads (default: one for each core)"),
                       cl::sub(Check));

} // namespace

static int runCheck(ArrayRef<std::string>) {
  if (BinaryPath.empty() && !DebugPath.empty())
    return usageError("--debug-file needs --binary");
  std::vector<MergeInput> Inputs;
  for (const std::string &Path : Paths)
    Inputs.push_back({Path});
  if (Error Failed = listInputs(Inputs).moveInto(Inputs))
    return exitWith(std::move(Failed));
  std::unique_ptr<Binary> File;
  if (!BinaryPath.empty())
    if (Error Failed = Binary::open(BinaryPath, {DebugPath}).moveInto(File))
      return exitWith(std::move(Failed));

  LoadSettings Settings;
  Settings.File = File.get();
  Settings.ConvertYaml = File != nullptr;
  Settings.CheckOnly = true;
  Settings.Jobs = Jobs;
  Settings.MessagesPerFile = 100000; // Bounds the memory for a junk file.
  Reporter Messages(Inputs.size(), Reporter::AsResult);
  loadInputs(Inputs, Settings,
             [&](const InputReport &Report) { Messages.report(Report); });
  Messages.clearProgress();

  size_t Bad = Messages.tally().BadInputs;
  outs().flush();
  reportNote("checked " + countOf(Inputs.size(), "file") + ": " + Twine(Bad) +
             " damaged");
  return Bad == 0 ? ExitDone : ExitFailed;
}
