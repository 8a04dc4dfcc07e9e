// The Maker of `hotweave build` and `cargo hotweave`, which makes every program
// of a project by running the project's own build.
//
// Every file that the user ends up with is written by their build command.
// Hotweave changes only what hotweave-cc does inside it (CompilerWrapper.h). A
// link follows a folder of profiles (ProfileFolder.h): the kept one, or the one
// that this run's training fills (StagedProfiles.h). Whenever that changes, the
// links are made out of date and the build runs again (Rebuilder.h).

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_PROJECTBUILD_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_PROJECTBUILD_H

#include "utils/hotweave/pipeline/Pipeline.h"
#include "utils/hotweave/project/Rebuilder.h"

namespace hotweave {

/// After a failure or a kill, the kept profiles and the sources' times are as
/// they were, and the next build links whatever was left unfinished.
llvm::Error buildProject(BuildState State, const BuildCommands &Commands,
                         const PipelineRequest &Request,
                         const FolderSettings &Settings);

} // namespace hotweave

#endif
