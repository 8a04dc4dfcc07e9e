// The plugin's command-line options.

#ifndef HOTWEAVE_PLUGIN_OPTIONS_H
#define HOTWEAVE_PLUGIN_OPTIONS_H

#include "passes/cache/LinkCache.h"
#include "passes/guide/Preemption.h"
#include "passes/host/Session.h"

namespace hotweave {

/// The session is made from the options on first use, so each process opens the
/// profile once.
const Session &session();

/// Null unless this link has a cache.
const LinkCache *linkCache();

const Preemption &preemption();

} // namespace hotweave

#endif
