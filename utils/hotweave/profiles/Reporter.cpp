// Progress is one line on a terminal, wiped before any other message.

#include "utils/hotweave/profiles/Reporter.h"
#include "profile/support/Messages.h"

using namespace llvm;

namespace hotweave {

Reporter::Reporter(size_t Expected, Severity Level, bool Quiet)
    : Expected(Expected), Level(Level),
      WantsProgress(!Quiet && errs().is_displayed()) {}

void Reporter::clearProgress() {
  if (std::exchange(ShowsProgress, false))
    errs() << "\r\033[K";
}

void Reporter::print(Severity How, const Twine &Message) {
  clearProgress();
  if (How == AsResult)
    outs() << Message << '\n';
  else if (How == AsError)
    reportFailure(Message);
  else
    reportWarning(Message);
}

void Reporter::report(const InputReport &Report) {
  const DamageLog &Damage = Report.Damage;
  for (const std::string &Message : Damage.messages())
    print(Level, Message);
  if (uint64_t More = Damage.total() - Damage.messages().size())
    print(Level,
          Damage.describe(0, countOf(More, "more fault") + " not shown"));
  for (const std::string &Message : Report.Warnings)
    print(AsWarning, Message);
  if (Report.Failure)
    print(Level == AsResult ? AsResult : AsError, *Report.Failure);

  ++Tally.Inputs;
  Tally.DamagedInputs += Damage.total() != 0;
  Tally.FailedInputs += Report.Failure.has_value();
  Tally.BadInputs += Damage.total() != 0 || Report.Failure;
  Tally.SkippedRecords += Damage.skipped();

  auto Now = std::chrono::steady_clock::now();
  if (!WantsProgress || Now < NextProgress)
    return;
  NextProgress = Now + std::chrono::milliseconds(100);
  ShowsProgress = true;
  outs().flush();
  errs() << "\rread " << Tally.Inputs << " of " << countOf(Expected, "file");
}

Expected<std::vector<MergeInput>> listInputs(ArrayRef<MergeInput> Named) {
  Expected<InputList> List = expandInputs(Named);
  if (!List)
    return List.takeError();
  for (const std::string &Message : List->PassedOver)
    reportWarning(Message + "; passed over");
  return std::move(List->Files);
}

std::string countOf(uint64_t Count, StringRef Noun) {
  return (Twine(Count) + " " + Noun + (Count == 1 ? "" : "s")).str();
}

} // namespace hotweave
