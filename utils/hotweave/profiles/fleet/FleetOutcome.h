// Says which of a fleet's recordings were used, and why any was not. Each
// build's Program and Problem must have been set.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROFILES_FLEET_FLEETOUTCOME_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROFILES_FLEET_FLEETOUTCOME_H

#include "utils/hotweave/profiles/fleet/Fleet.h"

namespace llvm::json {
class OStream;
} // namespace llvm::json

namespace hotweave {

/// As notes and warnings. Long lists are cut short.
void reportOutcome(const Fleet &Recorded);

/// One element of an array for each recording.
void writeOutcome(const Fleet &Recorded, llvm::json::OStream &Json);

} // namespace hotweave

#endif
