// The code in runtime/, which the command carries inside itself.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_TUNE_RUNTIMEARCHIVE_H
#define HOTWEAVE_UTILS_HOTWEAVE_TUNE_RUNTIMEARCHIVE_H

#include <string_view>

namespace hotweave {

/// The bytes of a static library.
std::string_view runtimeArchive();

} // namespace hotweave

#endif
