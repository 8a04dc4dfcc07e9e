// Runs a link with remedies. They add only native inputs and options that the
// link cache leaves out of its key (passes/host/HostCommand.cpp), so the cached
// objects serve any allocator, with or without huge pages. The static C++
// library changes the modules' code, so its links have a cache of their own.

#ifndef HOTWEAVE_UTILS_HOTWEAVE_TUNE_TUNEDLINK_H
#define HOTWEAVE_UTILS_HOTWEAVE_TUNE_TUNEDLINK_H

#include "utils/hotweave/link/Relink.h"
#include "utils/hotweave/tune/Remedy.h"

namespace hotweave {

/// Like Relink::link(), with those of \p Wanted that are safe. It warns of any
/// other. \p Untuned is a build of the same sources without remedies, against
/// which they are checked; if it is empty, one is linked first.
llvm::Error linkWithRemedies(Relink &Link, const ProfileFiles &Followed,
                             bool Probes, const Remedies &Wanted,
                             const std::string &Untuned);

/// What the last such link with a profile has noted in its folder.
struct TunedLinkRecord {
  static TunedLinkRecord read(const std::string &LinkFolder);

  /// Such as "mimalloc,huge-heap; it now needs libmimalloc.so.2".
  std::string describe() const;

  Remedies Applied;
  /// The libraries that it loads and the untuned program does not, and the
  /// reverse.
  Words AddedLibraries, DroppedLibraries;
  /// Where the link looks for libraries.
  Words Folders;
};

} // namespace hotweave

#endif
