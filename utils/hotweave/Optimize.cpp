// `hotweave optimize`: links, records, relinks, verifies and measures.

#include "profile/support/Failure.h"
#include "utils/hotweave/Subcommand.h"
#include "utils/profiles/BoundProfiles.h"
#include "utils/relink/Interval.h"
#include "utils/relink/Optimization.h"
#include "utils/relink/Steps.h"

using namespace llvm;
using namespace hotweave;

static int run(ArrayRef<std::string> Given);

namespace {

Subcommand Command("optimize", "Link, record, relink and compare", run,
                   Subcommand::TakesCommand);

cl::opt<std::string> Train("train", cl::sub(Command), cl::value_desc("command"),
                           cl::desc("Record this shell command"));
cl::opt<std::string> Reused("profile", cl::sub(Command), cl::value_desc("file"),
                            cl::desc("Use this .hwp profile instead"));
cl::opt<bool> Prepare("prepare", cl::sub(Command),
                      cl::desc("Only link a build that can be recorded"));
cl::opt<bool> Guided("guided", cl::sub(Command),
                     cl::desc("Train twice: first for a guide, which steers "
                              "inlining and code generation"));
cl::opt<std::string> ReusedGuide("guide", cl::sub(Command),
                                 cl::value_desc("file"),
                                 cl::desc("Use this guide in every link"));
cl::opt<bool> Probes("probes", cl::sub(Command),
                     cl::desc("Let a recording of the output be a guide"));
cl::opt<std::string>
    Measure("measure", cl::sub(Command), cl::value_desc("command"),
            cl::desc("Time this shell command with both builds"));
cl::opt<unsigned> Rounds("rounds", cl::sub(Command), cl::init(15),
                         cl::desc("Timed runs of each build (default: 15)"));
cl::opt<std::string> Mode("mode", cl::sub(Command), cl::init("auto"),
                          cl::value_desc("mode"),
                          cl::desc("auto, lbr, trace, sample or exact"));
cl::opt<std::string>
    SaveAs("save-profile", cl::sub(Command), cl::value_desc("file"),
           cl::desc("Keep the profile here (default: OUTPUT.hwp)"));
cl::opt<double, false, ShareParser>
    MinShare("min-share", cl::sub(Command), cl::init(DefaultMinShare),
             cl::value_desc("share"),
             cl::desc("Fail if less takes effect, as for verify"));
cl::list<std::string> PluginOptions("plugin-option", cl::sub(Command),
                                    cl::value_desc("option"),
                                    cl::desc("Pass an option to the plugin"));
cl::opt<bool> NoCache("no-cache", cl::sub(Command),
                      cl::desc("Compile every module in every link"));

} // namespace

static Error checkUsage(ArrayRef<std::string> Given) {
  if (!Train.empty() + !Reused.empty() + Prepare != 1)
    return failure("optimize needs one of --train, --profile and --prepare");
  if (Given.empty())
    return failure("optimize needs '-- LINK COMMAND...'");
  if (Train.empty() && (Mode.getNumOccurrences() || !SaveAs.empty()))
    return failure("--mode and --save-profile need --train");
  if (Guided && (Train.empty() || !ReusedGuide.empty()))
    return failure("--guided needs --train, and records its own guide");
  if (Prepare && !Measure.empty())
    return failure("--prepare makes nothing to measure");
  if (!is_contained({"auto", "lbr", "trace", "sample", "exact"}, Mode))
    return failure("--mode takes auto, lbr, trace, sample or exact");
  if (Rounds < MinRounds || Rounds > MaxRounds)
    return failure(formatv("--rounds takes {0} to {1}", MinRounds, MaxRounds));
  return Error::success();
}

static Steps plan(Optimization &Work) {
  bool Trains = !Train.empty(), Measures = !Measure.empty();
  bool Records = Prepare || Trains, HasGuide = Guided || !ReusedGuide.empty();
  Steps Plan;
  Plan.addIf(Measures || Guided || (Records && !HasGuide),
             "linking the baseline", [&] { return Work.linkBaseline(); });
  Plan.addIf(Guided, "training for the guide",
             [&] { return Work.recordGuide(); });
  Plan.addIf(Records && HasGuide, "linking with the guide",
             [&] { return Work.linkGuided(); });
  Plan.addIf(Trains, "training", [&] { return Work.recordProfile(); });
  Plan.addIf(!Prepare, "linking with the profile",
             [&] { return Work.relink(); });
  Plan.addIf(HasGuide, "verifying the guide",
             [&] { return Work.verifyGuide(); });
  Plan.addIf(!Prepare, "verifying", [&] { return Work.verifyProfile(); });
  Plan.addIf(Measures, "measuring",
             [&] { return Work.measure(Measure, Rounds); });
  Plan.addIf(Trains, "keeping the profile", [&] { return Work.keepProfile(); });
  return Plan;
}

static Error optimize(const Words &Given) {
  if (!ReusedGuide.empty())
    if (Error Cause = readGuide(ReusedGuide).takeError())
      return Cause;
  Expected<LinkCommand> Inspected = LinkCommand::inspect(Given);
  if (!Inspected)
    return Inspected.takeError();
  if (Inspected->ChangesLinker)
    reportNote("the command names no linker; using lld");
  auto Link = Relink::open(std::move(*Inspected),
                           {Probes || Guided, !NoCache, PluginOptions});
  if (!Link)
    return Link.takeError();
  Optimization Work(
      **Link, {{Train, Mode}, Reused, ReusedGuide, Guided, SaveAs, MinShare});
  return Work.transact([&] { return plan(Work).run(); });
}

static int run(ArrayRef<std::string> Given) {
  if (Error Cause = checkUsage(Given))
    return usageError(toString(std::move(Cause)));
  return exitWith(optimize(Given));
}
