#include "passes/host/ReleaseHeap.h"
#include "llvm/ADT/ScopeExit.h"
#include <malloc.h>

void hotweave::releaseHeapAtThreadExit() {
#ifdef __GLIBC__
  thread_local llvm::scope_exit Release([] { malloc_trim(0); });
#endif
}
