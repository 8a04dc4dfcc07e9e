#include "utils/hotweave/cli/Subcommand.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Signals.h"
#include <map>
#include <set>
#include <unistd.h>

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

static bool losesAValue(const cl::Option &Option, ArrayRef<const char *> Args) {
  bool IsList = Option.getNumOccurrencesFlag() == cl::ZeroOrMore ||
                Option.getNumOccurrencesFlag() == cl::OneOrMore;
  if (IsList || Option.getNumOccurrences() < 2)
    return false;
  // A switch means the same each time, unless it is spelled `--switch=false`.
  return Option.getValueExpectedFlag() != cl::ValueOptional ||
         any_of(Args, [&](StringRef Word) {
           return Word.ltrim('-').starts_with((Option.ArgStr + "=").str());
         });
}

bool parseOptions(ArrayRef<const char *> Args, StringRef Overview,
                  const cl::SubCommand &Owner) {
  if (!cl::ParseCommandLineOptions(Args.size(), Args.data(), Overview, &errs()))
    return false;
  // An option that is a choice, such as `--lto` or `--compile`, has many names.
  std::map<const cl::Option *, std::set<std::string>> Repeated;
  for (const auto &Entry : Owner.OptionsMap)
    if (losesAValue(*Entry.second, Args))
      Repeated[Entry.second].insert(
          ((Entry.first.size() == 1 ? "-" : "--") + Entry.first).str());
  for (const auto &[Option, Names] : Repeated)
    reportFailure((Names.size() == 1
                       ? *Names.begin() + " may be given only once"
                       : "only one of " + join(Names, ", ") + " may be given"));
  return Repeated.empty();
}

[[noreturn]] static void exitOutOfMemory(void *, const char *, bool) {
  // Nothing here may allocate. Removes unfinished outputs, as Ctrl-C would.
  constexpr StringLiteral Message = "hotweave: error: out of memory\n";
  std::ignore = write(STDERR_FILENO, Message.data(), Message.size());
  sys::RunInterruptHandlers();
  _exit(ExitFailed);
}

void failWhenOutOfMemory() {
  install_bad_alloc_error_handler(exitOutOfMemory);
  install_out_of_memory_new_handler();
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
