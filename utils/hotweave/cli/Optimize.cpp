// `hotweave optimize`: links, records, relinks, verifies and measures.

#include "profile/support/Failure.h"
#include "utils/hotweave/cli/LaunchOptions.h"
#include "utils/hotweave/cli/Subcommand.h"
#include "utils/hotweave/cli/TrainingOptions.h"
#include "utils/hotweave/pipeline/RunSummary.h"
#include "utils/hotweave/pipeline/SingleLink.h"
#include "utils/hotweave/profiles/BoundProfiles.h"
#include "utils/hotweave/project/BuildState.h"

using namespace llvm;
using namespace hotweave;

static int run(ArrayRef<std::string> Given);

namespace {

Subcommand Command("optimize", "Link, record, relink and compare", run,
                   Subcommand::TakesCommand);

TrainingOptions Shared(Command);
LaunchOptions Launch(Command);
cl::opt<std::string> Reused("profile", cl::sub(Command), cl::value_desc("file"),
                            cl::desc("Use this .hwp profile instead"));
cl::opt<bool> Prepare("prepare", cl::sub(Command),
                      cl::desc("Only link a build that can be recorded"));
cl::opt<std::string> ReusedGuide("guide", cl::sub(Command),
                                 cl::value_desc("file"),
                                 cl::desc("Use this guide in every link"));
cl::opt<bool> Probes("probes", cl::sub(Command),
                     cl::desc("Let a recording of the output be a guide"));
cl::opt<std::string>
    SaveAs("save-profile", cl::sub(Command), cl::value_desc("file"),
           cl::desc("Keep the profile here (default: OUTPUT.hwp)"));
cl::list<std::string> PluginOptions("plugin-option", cl::sub(Command),
                                    cl::value_desc("option"),
                                    cl::desc("Pass an option to the plugin"));
cl::opt<std::string>
    Chosen("remedies", cl::sub(Command), cl::value_desc("list"),
           cl::desc("Link with these remedies, as --tune names them"));
cl::opt<bool> NoCache("no-cache", cl::sub(Command),
                      cl::desc("Compile every module in every link"));

} // namespace

static Error checkUsage(ArrayRef<std::string> Given) {
  if (Shared.trains() + !Reused.empty() + Prepare != 1)
    return failure("optimize needs one of --train, --profile and --prepare");
  if (Given.empty())
    return failure("optimize needs '-- LINK COMMAND...'");
  if (!Shared.trains() && (Shared.Mode.getNumOccurrences() || !SaveAs.empty()))
    return failure("--mode and --save-profile need --train");
  if (Shared.Guided && (!Shared.trains() || !ReusedGuide.empty()))
    return failure("--guided needs --train, and records its own guide");
  if (Prepare && Shared.measures())
    return failure("--prepare makes nothing to measure");
  if (Prepare && !Shared.Report.empty())
    return failure("--prepare makes nothing to report on");
  if (Prepare && Shared.gates().any())
    return failure("--prepare makes nothing to check");
  if (Error Cause = Launch.check())
    return Cause;
  if (!Chosen.empty() && (Prepare || Shared.Tune))
    return failure("--remedies goes with neither --prepare nor --tune");
  if (Error Cause = parseRemedies(Chosen).takeError())
    return Cause;
  return Shared.check();
}

static Error optimize(const Words &Given) {
  if (Error Cause = RunSummary::discardEarlier(Shared.Json))
    return Cause;
  if (!ReusedGuide.empty())
    if (Error Cause = readGuide(ReusedGuide).takeError())
      return Cause;
  Expected<LinkCommand> Inspected = LinkCommand::inspect(Given);
  if (!Inspected)
    return Inspected.takeError();
  if (Inspected->ChangesLinker)
    reportNote("the command names no linker; using lld");
  OutputLock Project;
  if (Error Cause = lockProjectOf(Inspected->Output, Project))
    return Cause;
  RelinkSettings Settings{!NoCache, PluginOptions};
  Settings.Launch = Launch.wish();
  auto Link = Relink::open(std::move(*Inspected), Settings);
  if (!Link)
    return Link.takeError();
  PipelineRequest Request = Shared.request(Prepare);
  SingleLink Program(
      **Link, Request,
      {{Reused, ReusedGuide}, Probes, SaveAs, cantFail(parseRemedies(Chosen))});
  Program.Remembered.turn("guided", Shared.Guided || !ReusedGuide.empty());
  return runPipeline(Request, Program);
}

static int run(ArrayRef<std::string> Given) {
  if (Error Cause = checkUsage(Given))
    return usageError(toString(std::move(Cause)));
  return exitWith(optimize(Given));
}
