#ifndef HOTWEAVE_PASSES_HOST_RELEASEHEAP_H
#define HOTWEAVE_PASSES_HOST_RELEASEHEAP_H

namespace hotweave {

/// Gives freed memory back to the system when the calling thread ends.
///
/// lld's memory peaks after code generation, when it reads the objects with
/// their block maps and notes. At that point glibc would still hold what the
/// ThinLTO threads freed, in arenas that lld's main thread does not reuse.
void releaseHeapAtThreadExit();

} // namespace hotweave

#endif
