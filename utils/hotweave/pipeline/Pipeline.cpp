#include "utils/hotweave/pipeline/Pipeline.h"
#include "utils/hotweave/pipeline/Maker.h"
#include "utils/hotweave/pipeline/ProgramReport.h"
#include "utils/hotweave/pipeline/ProgramTraining.h"
#include "utils/hotweave/pipeline/ProgramTuning.h"
#include "utils/hotweave/pipeline/ProgramVerification.h"
#include "utils/hotweave/pipeline/RunSummary.h"
#include "utils/hotweave/pipeline/Steps.h"

using namespace llvm;

namespace hotweave {

static Error measure(const MeasureSettings &Settings, Maker &Programs,
                     ProgramReport &Report, RunSummary &Summary) {
  Measurement Timing(Settings, Programs.workFolder());
  Expected<Interval> Gain = Programs.compare(Timing);
  if (!Gain)
    return Gain.takeError();
  outs() << describeSpeedUp(*Gain, Settings.Rounds) << '\n';
  Report.setSpeed(*Gain);
  Summary.Speed = *Gain;
  Summary.SpeedOverRival = Timing.gainOverRival();
  if (Summary.SpeedOverRival)
    outs() << describeSpeedUp(*Summary.SpeedOverRival, Settings.Rounds,
                              "the other command")
           << '\n';
  return Error::success();
}

Error runPipeline(const PipelineRequest &Request, Maker &Programs) {
  bool Optimizes = !Request.OnlyPrepares;
  bool Records = Request.trains() || Request.OnlyPrepares;
  bool HasGuides = Request.RecordsGuides || Programs.hasGuides();
  bool StartsUnguided = Request.RecordsGuides || (Records && !HasGuides);
  bool HasPlainBuild = StartsUnguided && Programs.recordableIsPlain();
  // To compare sizes, an unguided training's baseline will do.
  bool ComparesSizes = Request.reports() || Request.Bounds.MaxGrowth;
  bool NeedsPlainBuild =
      Request.measures() || (ComparesSizes && (HasGuides || !Records));
  // An unguided baseline gives the plain size, and a report shows the code that
  // was recorded.
  bool OnlyForTraining = HasGuides && !Request.reports();
  ProgramTraining Training(Request.Training, Programs);
  ProgramReport Report(Request, Programs);
  if (Error Cause = Report.checkPlace())
    return Cause;
  RunSummary Summary(Request, Programs);
  if (Error Cause = Summary.begin())
    return Cause;
  Steps Plan;

  Plan.addIf(Request.usesRecordings(), "reading the recordings",
             [&] { return Programs.readRecordings(); });
  Plan.addIf(StartsUnguided, "linking the baseline", [&] {
    // Only now is it known which files the build writes.
    Error Failed = Training.prepare(Variant::Recordable, OnlyForTraining);
    if (!Optimizes || !HasGuides)
      Summary.noteSizes(Optimizes ? &Program::PlainSize : &Program::Size);
    return Failed ? std::move(Failed) : Report.checkPlace();
  });

  // A guide changes what is inlined, and with that the blocks. So the profile
  // for the layout has to be recorded on the guided build.
  Plan.addIf(Request.RecordsGuides, "training for the guide",
             [&] { return Training.record(Purpose::Guiding); });
  Plan.addIf(Records && HasGuides, "linking with the guide", [&] {
    return Training.prepare(Variant::Guided, OnlyForTraining);
  });
  Plan.addIf(Request.trains(), "training",
             [&] { return Training.record(Purpose::Layout); });
  Plan.addIf(Request.Tunes, "tuning", [&] {
    return tunePrograms(Request, Programs, Summary.SpeedOfRemedies);
  });

  // Probes cost some speed, so timing against them would flatter the result.
  Plan.addIf(NeedsPlainBuild && !HasPlainBuild, "linking the plain build", [&] {
    Error Failed = Programs.make(Variant::Plain);
    Summary.noteSizes(&Program::PlainSize);
    return Failed ? std::move(Failed) : Report.keepPlainBuild();
  });
  Plan.addIf(Optimizes, "linking with the profile", [&] {
    Error Failed = Programs.make(Variant::Optimized);
    Summary.noteSizes(&Program::Size);
    return Failed;
  });

  Plan.addIf(HasGuides, "verifying the guide", [&] {
    return verifyPrograms(Programs, Purpose::Guiding, Request.MinShare);
  });
  Plan.addIf(Optimizes, "verifying", [&] {
    Error Failed = verifyPrograms(Programs, Purpose::Layout, Request.MinShare);
    if (!Failed)
      printRemedies(Programs, Request.Tunes);
    return Failed;
  });
  Plan.addIf(Request.measures(), "measuring", [&] {
    return measure(Request.Measuring, Programs, Report, Summary);
  });
  Plan.addIf(Request.reports(), "writing the report",
             [&] { return Report.write(); });
  Plan.addIf(Request.KeepsSymbols, "keeping the symbols",
             [&] { return Programs.keepSymbols(); });
  Plan.addIf(Request.Bounds.any(), "checking the gates",
             [&] { return Summary.checkGates(); });

  // This comes last, so that a failure leaves the earlier profiles alone.
  Plan.addIf(Request.trains() || Request.usesRecordings() || Request.Tunes,
             "keeping the profile", [&] { return Programs.keepProfiles(); });

  return Programs.guard([&] { return Summary.finish(Plan.run()); });
}

} // namespace hotweave
