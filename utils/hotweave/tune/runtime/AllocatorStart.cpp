// An allocator looks at the machine when it is first used, and mimalloc then
// leaves an error in errno. C promises that errno is zero as a program starts,
// so that first use is made here.

#include <cerrno>
#include <cstdlib>

[[gnu::constructor(101)]] static void startAllocator() {
  void *volatile First = malloc(1);
  free(First);
  errno = 0;
}

char Marker asm("hotweave_allocator_start");
