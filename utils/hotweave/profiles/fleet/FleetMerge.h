// `hotweave merge --symbols`: binds each recording to the build that ran.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROFILES_FLEET_FLEETMERGE_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROFILES_FLEET_FLEETMERGE_H

#include "utils/hotweave/profiles/Combine.h"

namespace hotweave {

/// Writes one profile for each program that ran, or with a BinaryPath only for
/// that program. With several programs, `p.hwp` becomes `p.NAME.hwp`.
llvm::Error mergeByBuild(const CombineRequest &Request,
                         const std::string &Store,
                         const std::string &OutputPath);

} // namespace hotweave

#endif
