// Prints what a program may rely on, whatever its remedies.

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <malloc.h>
#include <new>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

static int ErrorAtStart = errno;
static volatile size_t TooMuch = size_t(1) << 60;
static void *volatile Kept;

struct alignas(256) Aligned {
  char Byte;
};

template <typename T> static void failToAllocate() {
  try {
    Kept = new T[TooMuch / sizeof(T)];
  } catch (const std::bad_alloc &) {
    std::cout << "bad_alloc\n";
  }
}

/// A child must not inherit a lock that another thread held in the allocator.
static void forkWhileAllocating() {
  std::atomic<bool> IsOver = false;
  std::thread Other([&] {
    for (size_t Size = 0; !IsOver; Size += 4999)
      free(Kept = malloc(Size % 500000));
  });
  int Succeeded = 0;
  for (int Turn = 0, Status; Turn < 10; ++Turn) {
    if (fork() == 0) {
      alarm(60);
      _exit(!(Kept = malloc(400000)));
    }
    Succeeded += wait(&Status) > 0 && Status == 0;
  }
  IsOver = true;
  Other.join();
  std::cout << Succeeded << " children\n";
}

int main(int Count, char **Arguments) {
  std::cout << "errno " << ErrorAtStart << ", descriptor " << dup(0) << '\n';
  failToAllocate<char>();
  failToAllocate<Aligned>();
  std::cout << !(Kept = new (std::nothrow) char[TooMuch]) << '\n';
  char *Copy = strdup("from the C library");
  std::cout << (malloc_usable_size(Copy) > strlen(Copy)) << '\n';
  free(Copy);
  forkWhileAllocating();
  std::cout.flush();

  // Runs a command on this process, while its heap is in use.
  for (int Block = 0; Block < 100; ++Block)
    memset(Kept = malloc(100000), 1, 100000);
  return Count > 1 && system(Arguments[1]);
}
