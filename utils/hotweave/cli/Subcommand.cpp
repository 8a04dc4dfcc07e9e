#include "utils/hotweave/cli/Subcommand.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace hotweave {

static StringMap<const Subcommand *> &registry() {
  static StringMap<const Subcommand *> ByName;
  return ByName;
}

Subcommand::Subcommand(StringRef Name, StringRef Summary, Action Run,
                       Trailing Words)
    : cl::SubCommand(Name, Summary), Run(Run), Words(Words) {
  registry()[Name] = this;
}

const Subcommand *Subcommand::find(StringRef Name) {
  return registry().lookup(Name);
}

std::vector<std::string> takeCommand(std::vector<const char *> &Args) {
  auto Dashes = llvm::find(Args, StringRef("--"));
  if (Dashes == Args.end())
    return {};
  std::vector<std::string> Command(Dashes + 1, Args.end());
  Args.erase(Dashes, Args.end());
  return Command;
}

int exitWith(Error Result) {
  int Status = Result ? ExitFailed : ExitDone;
  handleAllErrors(std::move(Result), [](const ErrorInfoBase &Cause) {
    reportFailure(Cause.message());
  });
  return Status;
}

int usageError(const Twine &Message) {
  reportFailure(Message);
  return ExitUsage;
}

} // namespace hotweave
