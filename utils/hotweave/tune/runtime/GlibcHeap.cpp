// Puts the start of glibc's main heap on huge pages.
//
// glibc's own switch for that can be set only in the environment. And each time
// that the heap grows, the new part lacks any advice that the old part had. So
// this makes the heap grow once, by a large reserve, and gives the advice for
// that. The reserve takes memory only where it is used.

#include "utils/hotweave/tune/runtime/Runtime.h"
#include <malloc.h>

constexpr int Reserve = 256 << 20;
constexpr int DefaultPadding = 128 << 10, LargestMmapThreshold = 32 << 20;

static void reserveHeap() {
  if (isSpaceLimited())
    return;
  uintptr_t Start = syscall(SYS_brk, 0);
  mallopt(M_TOP_PAD, Reserve);
  void *volatile First = malloc(1);
  mallopt(M_TOP_PAD, DefaultPadding);
  advise(Start, syscall(SYS_brk, 0), MADV_HUGEPAGE);
  // The reserve must not be given back as soon as something is freed.
  mallopt(M_TRIM_THRESHOLD, 2 * Reserve);
  // Any such setting stops glibc from raising this threshold by itself, so it
  // gets the value that it would have risen to.
  mallopt(M_MMAP_THRESHOLD, LargestMmapThreshold);
  free(First);
}

HOTWEAVE_AT_START("hotweave_huge_heap_glibc", reserveHeap);
