#include "utils/hotweave/pipeline/Pipeline.h"
#include "utils/hotweave/pipeline/Maker.h"
#include "utils/hotweave/pipeline/ProgramReport.h"
#include "utils/hotweave/pipeline/ProgramTraining.h"
#include "utils/hotweave/pipeline/ProgramVerification.h"
#include "utils/hotweave/pipeline/Steps.h"

using namespace llvm;

namespace hotweave {

static Error measure(const MeasureSettings &Settings, Maker &Programs,
                     ProgramReport &Report) {
  Measurement Timing(Settings, Programs.workFolder());
  Expected<Interval> Gain = Programs.compare(Timing);
  if (!Gain)
    return Gain.takeError();
  outs() << describeSpeedUp(*Gain, Settings.Rounds) << '\n';
  Report.setSpeed(*Gain);
  return Error::success();
}

Error runPipeline(const PipelineRequest &Request, Maker &Programs) {
  bool Optimizes = !Request.OnlyPrepares;
  bool Records = Request.trains() || Request.OnlyPrepares;
  bool HasGuides = Request.RecordsGuides || Programs.hasGuides();
  bool StartsUnguided = Request.RecordsGuides || (Records && !HasGuides);
  bool HasPlainBuild = StartsUnguided && Programs.recordableIsPlain();
  // A report compares sizes, for which an unguided training's baseline will do.
  bool NeedsPlainBuild =
      Request.measures() || (Request.reports() && (HasGuides || !Records));
  ProgramTraining Training(Request.Training, Programs);
  ProgramReport Report(Request, Programs);
  if (Error Cause = Report.checkPlace())
    return Cause;
  Steps Plan;

  Plan.addIf(StartsUnguided, "linking the baseline", [&] {
    // Only now is it known which files the build writes.
    Error Failed = Programs.make(Variant::Recordable);
    return Failed ? std::move(Failed) : Report.checkPlace();
  });

  // A guide changes what is inlined, and with that the blocks. So the profile
  // for the layout has to be recorded on the guided build.
  Plan.addIf(Request.RecordsGuides, "training for the guide",
             [&] { return Training.record(Purpose::Guiding); });
  Plan.addIf(Records && HasGuides, "linking with the guide",
             [&] { return Programs.make(Variant::Guided); });
  Plan.addIf(Request.trains(), "training",
             [&] { return Training.record(Purpose::Layout); });

  // Probes cost some speed, so timing against them would flatter the result.
  Plan.addIf(NeedsPlainBuild && !HasPlainBuild, "linking the plain build", [&] {
    Error Failed = Programs.make(Variant::Plain);
    return Failed ? std::move(Failed) : Report.keepPlainBuild();
  });
  Plan.addIf(Optimizes, "linking with the profile",
             [&] { return Programs.make(Variant::Optimized); });

  Plan.addIf(HasGuides, "verifying the guide", [&] {
    return verifyPrograms(Programs, Purpose::Guiding, Request.MinShare);
  });
  Plan.addIf(Optimizes, "verifying", [&] {
    return verifyPrograms(Programs, Purpose::Layout, Request.MinShare);
  });
  Plan.addIf(Request.measures(), "measuring",
             [&] { return measure(Request.Measuring, Programs, Report); });
  Plan.addIf(Request.reports(), "writing the report",
             [&] { return Report.write(); });

  // This comes last, so that a failure leaves the earlier profiles alone.
  Plan.addIf(Request.trains(), "keeping the profile",
             [&] { return Programs.keepProfiles(); });

  return Programs.guard([&] { return Plan.run(); });
}

} // namespace hotweave
