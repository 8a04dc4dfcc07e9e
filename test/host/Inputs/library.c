#include <stdio.h>
#define KEEP __attribute__((noinline))

KEEP static int helper(int n) { return printf("[%d]", n * n); }
KEEP int left(int n) { return printf("<") + (n > 99 ? helper(n) : n); }
KEEP int right(int n) { return printf(">") - n; }

// Each test's profile takes one side, and the program both.
KEEP int step(int n) {
  if (n % 3)
    return left(n) * 5 + n;
  return right(n + 1) * 7 - n;
}
