#include "passes/host/ReleaseHeap.h"
#include "llvm/ADT/ScopeExit.h"
#include <malloc.h>
#include <mutex>

void hotweave::releaseHeapAtThreadExit() {
#ifdef __GLIBC__
  thread_local llvm::scope_exit Release([] {
    // If the host uses another allocator, the first call initialises glibc's,
    // and two threads must not do that at once.
    static std::mutex OneAtATime;
    std::lock_guard<std::mutex> Held(OneAtATime);
    malloc_trim(0);
  });
#endif
}
