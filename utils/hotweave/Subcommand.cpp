#include "utils/hotweave/Subcommand.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace hotweave {

static constexpr StringLiteral Tool = "hotweave";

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

void reportNote(const Twine &Message) {
  errs() << Tool << ": " << Message << '\n';
}

void reportWarning(const Twine &Message) {
  WithColor::warning(errs(), Tool) << Message << '\n';
}

int exitWith(Error Outcome) {
  int Status = Outcome ? ExitFailed : ExitDone;
  handleAllErrors(std::move(Outcome), [](const ErrorInfoBase &Cause) {
    WithColor::error(errs(), Tool) << Cause.message() << '\n';
  });
  return Status;
}

int usageError(const Twine &Message) {
  WithColor::error(errs(), Tool) << Message << '\n';
  return ExitUsage;
}

} // namespace hotweave
