// Finds the recursions that a recording saw. Unlike a module's call graph, it
// shows those that go through pointers and through other files.

#ifndef HOTWEAVE_LAYOUT_GUIDE_RECURSION_H
#define HOTWEAVE_LAYOUT_GUIDE_RECURSION_H

#include "profile/Profile.h"
#include <set>

namespace hotweave {

/// The probe keys of the functions on a cycle of calls that ran. They include
/// one that the recorded build inlined, if a call of the cycle is in its code.
std::set<uint64_t> keysThatRecurse(const Profile &Bound);

} // namespace hotweave

#endif
