// Has tcmalloc take its memory from the kernel in whole huge pages, through the
// hook by which a program may wrap its `SysAllocator`.

#include "utils/hotweave/tune/runtime/Runtime.h"

/// The layout of that class. It is spelt out, so that building Hotweave needs
/// no header of tcmalloc's, and the program no C++ library.
struct SystemAllocator {
  struct Table {
    void (*Destructors[2])(SystemAllocator *);
    void *(*Allocate)(SystemAllocator *, size_t Size, size_t *ActualSize,
                      size_t Alignment);
  };
  const Table *Methods;
};

static SystemAllocator *Wrapped;

static void *allocate(SystemAllocator *, size_t Size, size_t *ActualSize,
                      size_t Alignment) {
  // Only a caller that asks for the actual size can use more than it wanted.
  if (ActualSize && roundUp(Size) >= Size) {
    Size = roundUp(Size);
    Alignment = Alignment > HugePage ? Alignment : HugePage;
  }
  void *Memory =
      Wrapped->Methods->Allocate(Wrapped, Size, ActualSize, Alignment);
  if (auto Start = reinterpret_cast<uintptr_t>(Memory)) {
    int Saved = errno;
    advise(Start, Start + Size, MADV_HUGEPAGE);
    errno = Saved;
  }
  return Memory;
}

[[gnu::visibility("default")]] SystemAllocator *
wrap(SystemAllocator *Default) asm(
    "_Z24tc_get_sysalloc_overrideP12SysAllocator");

SystemAllocator *wrap(SystemAllocator *Default) {
  // tcmalloc never destroys its system allocator.
  static constexpr SystemAllocator::Table Methods = {{}, allocate};
  static SystemAllocator Wrapper = {&Methods};
  Wrapped = Default;
  return &Wrapper;
}

char Marker asm("hotweave_huge_heap_tcmalloc");
