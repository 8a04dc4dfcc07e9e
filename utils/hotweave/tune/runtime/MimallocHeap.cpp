// Gives mimalloc an arena of huge pages, which it uses before it maps any
// memory itself. The arena takes memory only where it is used.
//
// mimalloc's own option for huge pages tries hugetlbfs first. That takes pages
// which are set aside for other programs, or else leaves ENOMEM in errno after
// an allocation that has succeeded.

#include "utils/hotweave/tune/runtime/Runtime.h"

void startMimalloc() asm("mi_process_init");
bool addArena(void *Start, size_t Size, bool IsCommitted, bool IsHugetlb,
              bool IsZero, int NumaNode) asm("mi_manage_os_memory");

constexpr uintptr_t Reserve = 1 << 30;
/// The largest size of a segment in any release.
constexpr uintptr_t Alignment = 64 << 20;

static void reserveArena() {
  if (isSpaceLimited())
    return;
  long Mapped =
      syscall(SYS_mmap, nullptr, Reserve + Alignment, PROT_READ | PROT_WRITE,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1L, 0L);
  if (Mapped == -1)
    return;
  uintptr_t Start = (Mapped + Alignment - 1) & -Alignment;
  advise(Start, Start + Reserve, MADV_HUGEPAGE);
  startMimalloc();
  addArena(reinterpret_cast<void *>(Start), Reserve, /*IsCommitted=*/true,
           /*IsHugetlb=*/false, /*IsZero=*/true, /*NumaNode=*/-1);
}

HOTWEAVE_AT_START("hotweave_huge_heap_mimalloc", reserveArena);
