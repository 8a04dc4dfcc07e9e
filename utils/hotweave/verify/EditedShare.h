// How much of a profile lies in functions whose source has changed since it was
// recorded.
//
// That is less than the share that is stale. A new guide changes what is
// inlined, and so the machine code of many functions that nobody touched.
// Probes describe a function before that happens, so they are compared where
// there are any. Without them, a function's machine code changes only with its
// source, with that of what it inlines, or with the compiler's flags.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_VERIFY_EDITEDSHARE_H
#define HOTWEAVE_UTILS_HOTWEAVE_VERIFY_EDITEDSHARE_H

#include "profile/Profile.h"
#include "profile/binding/BlockMap.h"

namespace hotweave {

/// A function that is gone counts as edited. One that was recorded in several
/// versions does not, if \p Map has any of them. Code that the plugin did not
/// compile is left out.
double editedShare(const Profile &Recorded, const BlockMap &Map);

} // namespace hotweave

#endif
