#include <stdio.h>
#define KEEP __attribute__((noinline))

int step(int n);
int native(int n);

KEEP void idle(void) { puts("idle"); }
// library.c has a function of the same name, which never runs.
KEEP static int helper(int n) { return printf("%d,", n); }

int main(int argc, char **argv) {
  int sum = 0;
  if (argc > 5)
    return idle(), 1;
  for (int n = 0; n < 9 + argc; ++n)
    sum += step(n) + native(n) + helper(n);
  printf("sum %d\n", sum);
}
