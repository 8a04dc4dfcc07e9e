// Works out from a tree why its build linked nothing through hotweave-cc.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_PROJECT_DIAGNOSIS_H
#define HOTWEAVE_UTILS_HOTWEAVE_PROJECT_DIAGNOSIS_H

#include "utils/hotweave/project/BuildState.h"

namespace hotweave {

/// The likely cause, and what to do about it.
std::string explainMissingLinks(const BuildState &State);

} // namespace hotweave

#endif
