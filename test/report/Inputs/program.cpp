// A function for each thing that a page can show. With -DEDITED, `edited` is
// stale, and `removed` is gone.
#include "steps.h"

extern "C" {
STEP(first, 1)
STEP(second, 2)
STEP(third, 3)
void other_file();

KEEP void edited(int n) {
#ifdef EDITED
  if (n == 77)
    printf("new\n");
#endif
  if (__builtin_expect(n & 1, 1))
    first(), first();
  else
    second();
  if (n & 8)
    third();
  trace += n;
}

#ifndef EDITED
KEEP void removed() { trace ^= 99; }
#endif

__attribute__((optnone, noinline)) void slow() { ++trace; }

static void twin() asm("twin");
KEEP static void twin() { trace *= 7; }

#define TWICE(code) code code
#define TIMES_32(code) TWICE(TWICE(TWICE(TWICE(TWICE(code)))))

KEEP void idle() { TIMES_32(TWICE(trace = trace * 3 + 1;)) }

KEEP void huge() {
  TIMES_32(TIMES_32(if (__builtin_expect(trace == 5, 1)) trace = 9;))
  if (trace == 6)
    first();
}
}

template <int N> KEEP void pick(int n) {
  if (__builtin_expect(n != N, 1))
    first(), first();
  else
    second();
  trace += n;
}

void hostile() asm("</script><img/src=x>&amp;#%41+");
KEEP void hostile() { trace *= 5; }

template <int N> KEEP void many() { trace += N; }
template <class T, T... N> struct Many {
  static void call() { (many<N>(), ...); }
};

int main(int argc, char **) {
  pick<3>(argc);
  edited(argc);
#ifndef EDITED
  removed();
#endif
  slow();
  twin();
  other_file();
  hostile();
  huge();
  __make_integer_seq<Many, int, 120>::call();
  if (argc > 9)
    idle();
  return trace == 0;
}
