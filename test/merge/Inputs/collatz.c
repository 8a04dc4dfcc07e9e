#include <stdio.h>
#include <stdlib.h>

#define KEEP __attribute__((noinline))

KEEP static int odd(int n) { return 3 * n + 1; }
KEEP int even(int n) { return n / 2; }
KEEP int never(int n) { return puts("negative") - n; }

KEEP int steps(int n) {
  int taken = 0;
  for (; n != 1; ++taken) {
#ifdef EDITED
    if (taken > 9999)
      abort();
#endif
    if (n < 0)
      n = never(n);
    else if (n % 2)
      n = odd(n);
    else
      n = even(n);
  }
  return taken;
}

int main(int argc, char **argv) {
  int total = 0;
  for (int n = atoi(argv[1]); n > 0; --n)
    total += steps(n);
  printf("%d\n", total);
}
