#include "utils/hotweave/pipeline/Pipeline.h"
#include "utils/hotweave/pipeline/Maker.h"
#include "utils/hotweave/pipeline/ProgramTraining.h"
#include "utils/hotweave/pipeline/ProgramVerification.h"
#include "utils/hotweave/pipeline/Steps.h"

using namespace llvm;

namespace hotweave {

static Error measure(const MeasureSettings &Settings, Maker &Programs) {
  Measurement Timing(Settings, Programs.workFolder());
  Expected<Interval> Gain = Programs.compare(Timing);
  if (!Gain)
    return Gain.takeError();
  outs() << describeSpeedUp(*Gain, Settings.Rounds) << '\n';
  return Error::success();
}

Error runPipeline(const PipelineRequest &Request, Maker &Programs) {
  bool Optimizes = !Request.OnlyPrepares;
  bool Records = Request.trains() || Request.OnlyPrepares;
  bool HasGuides = Request.RecordsGuides || Programs.hasGuides();
  bool StartsUnguided = Request.RecordsGuides || (Records && !HasGuides);
  bool HasPlainBuild = StartsUnguided && Programs.recordableIsPlain();
  ProgramTraining Training(Request.Training, Programs);
  Steps Plan;

  Plan.addIf(StartsUnguided, "linking the baseline",
             [&] { return Programs.make(Variant::Recordable); });

  // A guide changes what is inlined, and with that the blocks. So the profile
  // for the layout has to be recorded on the guided build.
  Plan.addIf(Request.RecordsGuides, "training for the guide",
             [&] { return Training.record(Purpose::Guiding); });
  Plan.addIf(Records && HasGuides, "linking with the guide",
             [&] { return Programs.make(Variant::Guided); });
  Plan.addIf(Request.trains(), "training",
             [&] { return Training.record(Purpose::Layout); });

  // Probes cost some speed, so timing against them would flatter the result.
  Plan.addIf(Request.measures() && !HasPlainBuild, "linking the plain build",
             [&] { return Programs.make(Variant::Plain); });
  Plan.addIf(Optimizes, "linking with the profile",
             [&] { return Programs.make(Variant::Optimized); });

  Plan.addIf(HasGuides, "verifying the guide", [&] {
    return verifyPrograms(Programs, Purpose::Guiding, Request.MinShare);
  });
  Plan.addIf(Optimizes, "verifying", [&] {
    return verifyPrograms(Programs, Purpose::Layout, Request.MinShare);
  });
  Plan.addIf(Request.measures(), "measuring",
             [&] { return measure(Request.Measuring, Programs); });

  // This comes last, so that a failure leaves the earlier profiles alone.
  Plan.addIf(Request.trains(), "keeping the profile",
             [&] { return Programs.keepProfiles(); });

  return Programs.guard([&] { return Plan.run(); });
}

} // namespace hotweave
