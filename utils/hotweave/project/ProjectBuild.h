// `hotweave build` and `cargo hotweave`: optimises every program of a project,
// given only the command that builds it.
//
// The build runs once, with hotweave-cc for its compiler, which remembers each
// link (RememberedLink.h). Every later step repeats those links without the
// build system, and puts the results wherever the build put its own (Copies.h).
// What a link follows is always a folder of profiles (ProfileFolder.h): empty
// for the baseline, then what training has recorded so far, and in the end the
// kept one. hotweave-cc reads the same folder, so that a link which the build
// makes by itself, now or later, gives the same bytes.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_PROJECTBUILD_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_PROJECTBUILD_H

#include "utils/hotweave/measure/Measure.h"
#include "utils/hotweave/project/BuiltProgram.h"
#include "utils/hotweave/train/Training.h"

namespace hotweave {

struct BuildRequest {
  Words Command;
  BuildTool Tool = BuildTool::Any;
  /// Where the build leaves its programs.
  std::string Tree;
  /// With no command, the kept profiles are used.
  TrainingSettings Training;
  /// With no command, nothing is measured.
  MeasureSettings Measuring;
  bool RecordsGuides = false;
  /// Follow no profile, so that the programs can be recorded elsewhere.
  bool OnlyPrepares = false;
  double MinShare = 0;
};

/// After a failure or a kill, the programs and the kept profiles are as the
/// build's own command left them.
llvm::Error buildProject(BuildState State, const BuildRequest &Request);

} // namespace hotweave

#endif
