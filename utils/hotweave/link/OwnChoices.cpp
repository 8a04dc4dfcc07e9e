#include "utils/hotweave/link/OwnChoices.h"
#include "profile/support/LinkerArguments.h"
#include "profile/support/Messages.h"

using namespace llvm;

namespace hotweave {

static StringRef lastDiscard(const Words &Job) {
  return lastOption(
      Job, {"x", "discard-all", "X", "discard-locals", "discard-none"});
}

OwnChoices OwnChoices::of(const LinkCommand &Link) {
  const Words &Job = Link.LinkerJob;
  OwnChoices Own;
  if (Words Files = optionValues(Job, "symbol-ordering-file"); !Files.empty())
    Own.OrderFile = Files.back();
  Own.OrdersByCallGraph =
      !lastOption(Job, {"call-graph-ordering-file"}).empty();
  Own.ChoosesBuildId = !lastOption(Job, {"build-id", "no-build-id"}).empty();
  Own.JoinsText = !Own.OrderFile.empty() || Own.OrdersByCallGraph ||
                  is_contained(Job, "nokeep-text-section-prefix") ||
                  is_contained(Job, "-znokeep-text-section-prefix");
  StringRef Discard = optionName(lastDiscard(Job));
  Own.KeepsLabels = Discard == "discard-none";
  Own.DropsLocals = Discard == "x" || Discard == "discard-all";
  for (StringRef Carrier : {"mllvm", "plugin-opt"})
    for (const std::string &Option : optionValues(Job, Carrier))
      Own.LlvmOptions.push_back(optionName(Option).str());
  return Own;
}

void warnOfLosses(const LinkCommand &Link) {
  OwnChoices Own = OwnChoices::of(Link);
  if (Own.DropsLocals)
    reportWarning(lastDiscard(Link.LinkerJob) +
                  " is overridden, since static functions need their symbols "
                  "to be recorded and verified; run 'strip -x' afterwards");
  if (Own.OrdersByCallGraph)
    reportWarning("--call-graph-ordering-file is kept, so the profile orders "
                  "blocks but no functions");
  if (!lastOption(Link.LinkerJob, {"retain-symbols-file"}).empty())
    reportWarning("the functions whose symbols --retain-symbols-file drops can "
                  "be neither recorded nor verified; strip afterwards instead");
}

} // namespace hotweave
