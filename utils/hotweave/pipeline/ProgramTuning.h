// The tuning step, which chooses each executable's remedies (tune/Remedy.h),
// and what the user is told about them with or without that step.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_PROGRAMTUNING_H
#define HOTWEAVE_UTILS_HOTWEAVE_PIPELINE_PROGRAMTUNING_H

#include "utils/hotweave/pipeline/Maker.h"
#include "utils/hotweave/pipeline/Pipeline.h"
#include "llvm/Support/JSON.h"

namespace hotweave {

/// Leaves the choices in the Maker's settings, for its next build. \p Gain gets
/// the speed-up of all of them together, if any is kept.
llvm::Error tunePrograms(const PipelineRequest &Request, Maker &Programs,
                         std::optional<Interval> &Gain);

/// For each optimised executable, prints the remedies that it has. Unless
/// \p WasTuned, it also says where the rest of the time goes, and what to try.
void printRemedies(Maker &Programs, bool WasTuned);

/// The same facts for `--json`.
llvm::json::Value tuningJson(const Program &Each);

} // namespace hotweave

#endif
